//! Making up for what a host cannot do, where that takes a memory of the session.

use super::round::Round;
use super::{Mode, View, Visit};
use crate::event::tool::Role;
use crate::event::{Event, EventKind};
use crate::hook::reply::Reply;
use crate::hook::{Hook, Matcher, Work};
use crate::host::{self, Can, Host};
use crate::session::{RememberedReply, push_bounded};
use crate::verdict::{Decision, Verdict, append};
use crate::{clip, mask, trace};
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::xxh3_64;

const MAX_REFUSED_STOPS: u32 = 3;
/// Qwen Code reads no more than 1 MiB of an answer, and a cut one is no refusal.
const MAX_TEXT_CHARACTERS: usize = 50_000;
/// How long a reply stands for the second event about the same call.
const REPLY_LIFE: Duration = Duration::from_secs(60);

/// Whether the agent will not get its way, also where that is because the host cannot ask or rewrite.
pub(super) fn is_refused(event: &Event, mut verdict: Verdict) -> bool {
    host::fit(&event.support, &mut verdict);
    verdict.is_denied() && (event.kind.is_gate() || event.kind.is_stop())
}

/// The steps that follow the merging of an event's own hooks.
pub(super) fn complete(visit: Visit, event: &Event, verdict: &mut Verdict, may_grant: bool) {
    if event.kind.is_stop() {
        cap_stops(visit, event, verdict);
    }
    if event.kind == EventKind::SessionStart && event.host == Host::Claude && !visit.is_remote() {
        watch_files(visit, verdict);
    }
    if event.kind == EventKind::PermissionRequest
        && verdict.decision.is_none()
        && may_grant
        && visit.mode == Mode::Live
        && grants_late(event)
    {
        let as_pre_tool_use = Event {
            kind: EventKind::PreToolUse,
            ..event.clone()
        };
        let before = Round::run(
            Visit {
                mode: Mode::Grant,
                ..visit
            },
            &as_pre_tool_use,
        )
        .verdict;
        if before.decision == Some(Decision::Allow) && before.updated_input.is_none() {
            verdict.merge(Verdict::new(Decision::Allow, before.reason));
        }
    }
}

/// Claude Code watches the files that its own FileChanged matchers name. Ours it must be told of.
fn watch_files(visit: Visit, verdict: &mut Verdict) {
    let (config, project) = (visit.engine.config(), visit.engine.project());
    if !config.events().contains(EventKind::FileChanged) {
        return;
    }
    let hooks = config
        .hooks()
        .filter(|hook| hook.events.contains(EventKind::FileChanged));
    let names = hooks
        .flat_map(|hook| &hook.matcher)
        .flat_map(Matcher::alternatives);
    let paths = names.map(|name| {
        project
            .join(name.replace('\\', ""))
            .to_string_lossy()
            .into()
    });
    let watched = verdict
        .host_fields
        .get_or_insert_default()
        .entry("watchPaths");
    if let Some(watched) = watched.or_insert(serde_json::json!([])).as_array_mut() {
        watched.extend(paths);
    }
}

fn cap_stops(visit: Visit, event: &Event, verdict: &mut Verdict) {
    let agent = event.agent_id();
    if !verdict.is_denied() {
        return forget_stops(visit, agent);
    }
    let in_a_row = visit.memory.update(|session| {
        let stops = session.refused_stops.entry(agent.to_owned()).or_default();
        (stops.in_a_row, stops.opening) = (stops.in_a_row + 1, opening(&verdict.reason));
        stops.in_a_row
    });
    // Without a count, the host's flag is all that ends the loop.
    let is_uncounted = visit.memory.fault().is_some()
        && event
            .head
            .get("stop_hook_active")
            .is_some_and(|active| *active == true);
    if in_a_row > MAX_REFUSED_STOPS || is_uncounted {
        forget_stops(visit, agent);
        let reason = verdict.withdraw();
        append(
            &mut verdict.notice,
            &format!(
                "hookgate let the agent stop after {MAX_REFUSED_STOPS} refusals in a row. This is still open: {reason}"
            ),
        );
    }
}

fn forget_stops(visit: Visit, agent: &str) {
    if visit
        .memory
        .peek(|session| session.refused_stops.contains_key(agent))
    {
        visit
            .memory
            .update(|session| session.refused_stops.remove(agent));
    }
}

/// The letters and digits at the start of a text, which survive a host's escaping and wrapping.
fn opening(text: &str) -> String {
    trace::excerpt(text, 200)
        .split(['<', '>', '&', '"', '\'', '…'])
        .next()
        .unwrap_or_default()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect()
}

/// Whether a prompt is only the host handing a refused Stop's reason to the model. A real one starts a new count.
pub(super) fn is_stop_echo(visit: Visit, event: &Event) -> bool {
    if event.kind != EventKind::UserPromptSubmit {
        return false;
    }
    let agent = event.agent_id();
    let Some(expected) = visit
        .memory
        .peek(|session| Some(session.refused_stops.get(agent)?.opening.clone()))
    else {
        return false;
    };
    let prompt: String = trace::excerpt(event.text("prompt").unwrap_or_default(), 1000)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    let is_echo = event.host.echoes_stop_reason()
        && !event.head.contains_key("submitted_prompt")
        && !expected.is_empty()
        && prompt.contains(&expected);
    if is_echo {
        visit.memory.update(|session| {
            session
                .refused_stops
                .get_mut(agent)
                .map(|stops| stops.opening.clear())
        });
    } else {
        forget_stops(visit, agent);
    }
    is_echo
}

/// Whether the host takes an `allow` at PermissionRequest and not at PreToolUse.
fn grants_late(event: &Event) -> bool {
    let can_allow = |kind| {
        event
            .host
            .support(kind)
            .is_some_and(|support| support.can(Can::Allow))
    };
    !can_allow(EventKind::PreToolUse) && can_allow(EventKind::PermissionRequest)
}

/// Qwen Code's own hooks answer `allow` for "no objection", as it has no effect there. So a hook
/// that speaks the host's dialect gets no grant that the host would not have given it.
pub(super) fn may_grant_late(hook: &Hook) -> bool {
    let speaks_as_host = match &hook.work {
        Work::Command(command) => command.host_payload,
        Work::Request(request) => request.host_payload,
        Work::Rule(_) | Work::Invalid(_) => false,
    };
    !(speaks_as_host || hook.is_async || hook.is_service() || hook.is_limited() || hook.observe)
}

/// Names a call across its events. Beside a shell line, hosts add and drop a description.
pub(super) fn call_hash(event: &Event) -> u64 {
    let Some(call) = event.call() else { return 0 };
    let input = match call.role {
        Role::Shell => serde_json::json!([call.text("command"), call.text("directory")]),
        _ => event
            .fields()
            .ok()
            .and_then(|fields| fields.get("tool_input"))
            .cloned()
            .unwrap_or_default(),
    };
    xxh3_64(format!("{} {input}", call.name).as_bytes())
}

/// Such a host raises two events about one call. Says whether this is the first of them.
fn is_first_of_two(view: &View) -> Option<bool> {
    let (visit, event) = (view.scene.visit, view.scene.event);
    let is_asked_twice = event.kind == EventKind::PreToolUse && !event.support.can(Can::Allow)
        || visit.mode == Mode::Grant;
    (is_asked_twice && grants_late(event) && visit.mode != Mode::Explain)
        .then(|| (visit.mode == Mode::Grant) == event.host.asks_before_pre_tool_use())
}

/// Keeps a reply for the second event, so that the hook is not run twice for one call.
pub(super) fn remember(view: &View, reply: &Reply) {
    let (visit, event) = (view.scene.visit, view.scene.event);
    let is_needed = visit.mode == Mode::Grant
        || reply
            .as_ref()
            .is_ok_and(|verdict| verdict.decision == Some(Decision::Allow));
    if is_first_of_two(view) == Some(true)
        && is_needed
        && !reply
            .as_ref()
            .is_ok_and(|verdict| verdict.updated_input.is_some())
    {
        let masked = |text: &str| mask::text(&clip::head(text, MAX_TEXT_CHARACTERS)).into_owned();
        let reply = reply
            .clone()
            .map_err(|cause| masked(&cause))
            .map(|verdict| Verdict {
                reason: masked(&verdict.reason),
                context: masked(&verdict.context),
                notice: masked(&verdict.notice),
                ..verdict
            });
        let new = RememberedReply {
            hook: view.hook.id,
            call: call_hash(event),
            time: SystemTime::now(),
            reply,
        };
        visit.memory.update(|session| {
            session
                .replies
                .retain(|old| is_fresh(old) && (old.hook, old.call) != (new.hook, new.call));
            push_bounded(&mut session.replies, new.clone());
        });
    }
}

fn is_fresh(reply: &RememberedReply) -> bool {
    reply.time.elapsed().is_ok_and(|age| age < REPLY_LIFE)
}

/// The hook's reply to the first event about this call.
pub(super) fn recall(view: &View) -> Option<Reply> {
    let (visit, event) = (view.scene.visit, view.scene.event);
    is_first_of_two(view).filter(|is_first| !is_first)?;
    let call = call_hash(event);
    let place = |replies: &[RememberedReply]| {
        replies
            .iter()
            .position(|old| (old.hook, old.call) == (view.hook.id, call) && is_fresh(old))
    };
    let remembered = visit
        .memory
        .peek(|session| place(&session.replies))
        .and_then(|_| {
            visit
                .memory
                .update(|session| Some(session.replies.remove(place(&session.replies)?).reply))
        });
    // Where PreToolUse came first, the hook has already run and did not grant.
    remembered.or((visit.mode == Mode::Grant).then(|| Ok(Verdict::default())))
}

/// Whether this is the call that the model was told to make in the place of a rewrite. Rewriting
/// it again would never end.
pub(super) fn was_suggested(visit: Visit, event: &Event) -> bool {
    !event.support.can(Can::Rewrite)
        && visit
            .memory
            .peek(|session| session.suggested.contains(&call_hash(event)))
}

/// The verdict as far as the host can obey it, with texts that waited for this event and without those that must wait.
pub(super) fn fit_to_host(visit: Visit, event: &Event, mut verdict: Verdict) -> Verdict {
    let (support, memory, agent) = (&event.support, visit.memory, event.agent_id());
    if let Some(suggested) = verdict
        .updated_input
        .as_ref()
        .filter(|_| !support.can(Can::Rewrite))
        .and_then(|input| event.with_input(input).ok())
    {
        memory.update(|session| push_bounded(&mut session.suggested, call_hash(&suggested)));
    }
    let kept = host::fit(support, &mut verdict);
    if !kept.context.is_empty() || !kept.notice.is_empty() {
        memory.update(|session| session.keep(agent, &kept.context, &kept.notice));
    }
    // A refused prompt takes its context with it.
    let takes_context = support.can(Can::Context) && !(verdict.is_denied() && event.kind.is_gate());
    let takes_notice = support.can(Can::Notice);
    if (takes_context || takes_notice)
        && memory.peek(|session| {
            takes_context && session.context.contains_key(agent)
                || takes_notice && !session.notice.is_empty()
        })
    {
        let mut waiting = memory.update(|session| Verdict {
            context: takes_context
                .then(|| session.context.remove(agent))
                .flatten()
                .unwrap_or_default(),
            notice: if takes_notice {
                std::mem::take(&mut session.notice)
            } else {
                String::new()
            },
            ..Verdict::default()
        });
        waiting.merge(verdict);
        verdict = waiting;
    }
    if takes_notice && !visit.is_remote() {
        append(
            &mut verdict.notice,
            &visit.engine.queue.take_notice().unwrap_or_default(),
        );
    }
    // A notice goes to a terminal.
    verdict.notice = verdict
        .notice
        .lines()
        .map(clip::printable)
        .collect::<Vec<_>>()
        .join("\n");
    for text in [
        &mut verdict.reason,
        &mut verdict.context,
        &mut verdict.notice,
    ]
    .into_iter()
    .filter(|text| text.len() > MAX_TEXT_CHARACTERS)
    {
        *text = clip::head(text, MAX_TEXT_CHARACTERS).into_owned();
    }
    verdict
}
