//! From a [`Verdict`] to the JSON that a host obeys.

use super::{Can, Host, Support, terminal};
use crate::event::EventKind;
use crate::verdict::{Decision, Verdict, append};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Texts that wait for an event at which the host takes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub context: String,
    pub notice: String,
}

/// Turns what the host cannot do at this event into something that it can, and hands back the
/// texts that must wait.
pub(crate) fn fit(support: &Support, verdict: &mut Verdict) -> Kept {
    let is_gate = support.event.is_gate();
    let can_rewrite = support.can(Can::Rewrite)
        || support.can(Can::RewriteIfAllowed) && verdict.decision == Some(Decision::Allow);
    let can_ask =
        || support.can(Can::Ask) || support.can(Can::AskAtTerminal) && terminal::gemini_has_one();
    if let Some(input) = &verdict.updated_input
        && !can_rewrite
        && !verdict.is_denied()
    {
        let reason = format!(
            "A hook changed this call, and this agent cannot apply the change. Call the tool again with this input: {input}"
        );
        verdict.merge(Verdict::new(Decision::Deny, reason));
    }
    match verdict.decision {
        Some(Decision::Allow) if !support.can(Can::Allow) => drop(verdict.withdraw()),
        Some(Decision::Ask) if is_gate && !can_ask() => {
            let reason = if support.event.has_tool() {
                "This needs the user's approval, which a hook cannot ask for here. Do not work around it: tell the user."
            } else {
                "This needs approval, which a hook cannot ask for here."
            };
            verdict.decision = Some(Decision::Deny);
            append(&mut verdict.reason, reason);
        }
        Some(Decision::Ask) if !is_gate => {
            let reason = verdict.withdraw();
            append(&mut verdict.notice, &reason);
        }
        Some(Decision::Deny) if !support.can(Can::Deny) => {
            let reason = verdict.withdraw();
            append(
                if support.can(Can::Context) {
                    &mut verdict.context
                } else {
                    &mut verdict.notice
                },
                &reason,
            );
        }
        _ => {}
    }
    if verdict.is_denied() {
        verdict.updated_input = None;
    }

    let mut kept = Kept::default();
    if !support.can(Can::Context) && !support.can(Can::SideContext) {
        kept.context = std::mem::take(&mut verdict.context);
        // A refusal's reason reaches the model at once.
        if verdict.is_denied() && (support.event.has_tool() || support.event.is_stop()) {
            append(&mut verdict.reason, &std::mem::take(&mut kept.context));
        }
    }
    if !support.can(Can::Notice) {
        kept.notice = std::mem::take(&mut verdict.notice);
    }
    kept
}

/// A verdict that went through [`fit`], in the host's dialect.
pub(crate) fn render(host: Host, support: &Support, verdict: &Verdict) -> Value {
    let (mut top, mut specific) = (Map::new(), Map::new());
    let set = |object: &mut Map<String, Value>, key: &str, text: &str| {
        if !text.is_empty() {
            object.insert(key.into(), text.into());
        }
    };
    // Codex discards a refusal that gives no reason.
    let reason = if verdict.reason.is_empty() && verdict.is_denied() {
        "Refused by a hook."
    } else {
        &verdict.reason
    };
    let decision = verdict.decision.map_or("", Decision::name);
    let rewrite = |key: &str| Some((key.to_owned(), verdict.updated_input.clone()?));
    let mut notice = verdict.notice.clone();
    match support.event {
        EventKind::PreToolUse if host == Host::Gemini => {
            set(&mut top, "decision", decision);
            set(&mut top, "reason", reason);
            // Its prompt explains itself with the notice.
            if verdict.decision == Some(Decision::Ask) {
                append(&mut notice, reason);
            }
            specific.extend(rewrite("tool_input"));
        }
        EventKind::PreToolUse => {
            // Codex takes a rewrite only beside an `allow`, which there skips no approval.
            let needs_allow = host == Host::Codex && verdict.updated_input.is_some();
            set(
                &mut specific,
                "permissionDecision",
                if needs_allow { "allow" } else { decision },
            );
            set(&mut specific, "permissionDecisionReason", reason);
            let key = if host == Host::Copilot {
                "modifiedArgs"
            } else {
                "updatedInput"
            };
            specific.extend(rewrite(key));
        }
        // To ask here is to say nothing: the host is about to.
        EventKind::PermissionRequest
            if matches!(verdict.decision, Some(Decision::Allow | Decision::Deny)) =>
        {
            let mut answer = Map::new();
            set(&mut answer, "behavior", decision);
            set(
                &mut answer,
                "message",
                if verdict.is_denied() { reason } else { "" },
            );
            answer.extend(rewrite("updatedInput"));
            match host {
                Host::Copilot => top = answer,
                _ => drop(specific.insert("decision".into(), answer.into())),
            }
        }
        _ if verdict.is_denied() => {
            set(&mut top, "decision", "block");
            set(&mut top, "reason", reason);
        }
        _ => {}
    }
    set(&mut specific, "additionalContext", &verdict.context);
    set(&mut top, "systemMessage", &notice);
    if verdict.end_turn && matches!(host, Host::Claude | Host::Gemini) {
        top.insert("continue".into(), false.into());
        set(&mut top, "stopReason", reason);
    }
    // Codex discards a whole answer for one field that it does not know.
    if let Some(fields) = verdict
        .host_fields
        .as_deref()
        .filter(|_| host != Host::Codex && !verdict.is_denied())
    {
        specific.extend(fields.clone());
    }
    if host == Host::Copilot {
        top.append(&mut specific);
    } else if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".into(), json!(support.native()));
        top.insert("hookSpecificOutput".into(), specific.into());
    }
    top.into()
}
