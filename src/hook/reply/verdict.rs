//! The verdict in a reply's text or JSON, in any of the agents' formats.

use super::{Object, Question, Reply, WORDS};
use crate::verdict::{Decision, Verdict, append};
use crate::{clip, json};
use serde_json::Value;

/// Each `{` that opens no JSON may cost a pass over the output.
const MAX_FALSE_STARTS: usize = 100;
const APPROVALS: [&str; 3] = ["approved", "allowed", "allow"];
const DECISIONS: [&str; 5] = [
    "decision",
    "permissionDecision",
    "behavior",
    "continue",
    "hookSpecificOutput",
];

/// The explanation in a JSON reply.
pub(super) fn words(object: &Object) -> Option<String> {
    let mut all = String::new();
    for key in [
        "error",
        "message",
        "reason",
        "permissionDecisionReason",
        "stopReason",
        "detail",
        "hookSpecificOutput",
    ] {
        let text = match object.get(key).filter(|value| is_something(value)) {
            None | Some(Value::Bool(_)) => continue,
            Some(Value::Object(inner)) => words(inner)
                .or_else(|| (key == "error").then(|| object[key].to_string()))
                .unwrap_or_default(),
            Some(other) => crate::text::plain(other),
        };
        if !all.contains(&text) {
            append(&mut all, &text);
        }
    }
    (!all.is_empty()).then_some(all)
}

pub(crate) fn has_error(object: &Object) -> bool {
    object.get("error").is_some_and(is_something)
}

fn is_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

/// Whether the text has a quoted key that states a verdict.
pub(crate) fn mentions_verdict(text: &[u8]) -> bool {
    memchr::memchr_iter(b':', text).any(|colon| {
        let before = text[colon.saturating_sub(32)..colon].trim_ascii_end();
        let key = before
            .strip_suffix(b"\"")
            .or(before.strip_suffix(b"'"))
            .and_then(|key| key.rsplit(|byte| b"\"'".contains(byte)).next());
        key.is_some_and(|key| {
            APPROVALS
                .iter()
                .chain(&DECISIONS)
                .any(|known| known.as_bytes().eq_ignore_ascii_case(key))
        })
    })
}

pub(super) fn from_text(text: &str, question: Question, is_context: bool) -> Reply {
    match json::parse::<Value>(text) {
        Ok(value @ (Value::Object(_) | Value::Bool(_))) => from_json(value, question),
        _ if mentions_verdict(text.as_bytes()) => among_other_output(text, question),
        Err(_)
            if text.starts_with('{')
                && question.event.is_gate()
                && json::first_value(text).is_none() =>
        {
            Err(format!(
                "its reply is broken JSON: {}",
                clip::head(text, WORDS)
            ))
        }
        _ if is_context => Ok(Verdict::with_context(text)),
        _ => Ok(Verdict::default()),
    }
}

/// A verdict beside log lines. An objection counts, but consent may be something that the hook only quoted.
fn among_other_output(text: &str, question: Question) -> Reply {
    let unreadable = || {
        Err(format!(
            "its output mentions a verdict that cannot be read as JSON: {}",
            clip::tail(text, WORDS)
        ))
    };
    let (mut merged, mut rest, mut false_starts) = (Verdict::default(), text, 0);
    while let Some(start) = rest.find('{').filter(|_| false_starts < MAX_FALSE_STARTS) {
        let found = json::first_value(&rest[start..]);
        let end = found
            .as_ref()
            .map_or(start + 1, |(_, length)| start + length);
        let stray = &rest[..if found.is_some() { start } else { end }];
        if mentions_verdict(stray.as_bytes()) {
            return if merged.is_denied() {
                Ok(merged)
            } else {
                unreadable()
            };
        }
        match found {
            Some((value, _)) if mentions_verdict(&rest.as_bytes()[start..end]) => {
                merged.merge(from_json(
                    value,
                    Question {
                        as_host: true,
                        ..question
                    },
                )?)
            }
            Some(_) => {}
            None => false_starts += 1,
        }
        rest = &rest[end..];
    }
    match merged.decision {
        Some(Decision::Deny) => Ok(merged),
        _ if mentions_verdict(rest.as_bytes()) => unreadable(),
        _ if merged.updated_input.is_some() => {
            Err("it printed other output beside a rewrite; send logs to stderr".into())
        }
        Some(Decision::Allow) => Ok(Verdict {
            decision: None,
            reason: String::new(),
            ..merged
        }),
        Some(Decision::Ask) | None => Ok(merged),
    }
}

pub(super) fn approvals(object: &Object) -> impl Iterator<Item = &Value> {
    object
        .iter()
        .filter(|(key, _)| {
            APPROVALS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(key))
        })
        .map(|(_, value)| value)
}

pub(super) fn from_json(value: Value, question: Question) -> Reply {
    match value {
        Value::Object(object) => from_object(&object, question),
        Value::Bool(false) => Ok(Verdict::new(Decision::Deny, "")),
        Value::Bool(true) | Value::Null => Ok(Verdict::default()),
        // A verdict in a list, or JSON that was encoded twice.
        other if mentions_verdict(crate::text::plain(&other).as_bytes()) => {
            among_other_output(&crate::text::plain(&other), question)
        }
        other => Ok(Verdict::with_context(crate::text::plain(&other))),
    }
}

fn from_object(object: &Object, question: Question) -> Reply {
    let explanation = || words(object).unwrap_or_default();
    if !question.as_host && has_error(object) || approvals(object).any(|value| *value == false) {
        return Ok(Verdict::new(
            Decision::Deny,
            clip::head(&explanation(), WORDS),
        ));
    }
    if let Some(wrong) = approvals(object).find(|value| !value.is_boolean()) {
        return Err(wrong_type("an approval", wrong, "true or false"));
    }
    let mut verdict = Verdict::default();
    let mut is_known = object.is_empty() || approvals(object).next().is_some();
    if is_known {
        verdict.context = object
            .get("message")
            .map(crate::text::plain)
            .unwrap_or_default();
    }
    let specific = match object.get("hookSpecificOutput") {
        None | Some(Value::Null) => None,
        Some(other) => Some(
            other
                .as_object()
                .ok_or_else(|| wrong_type("`hookSpecificOutput`", other, "an object"))?,
        ),
    };
    for fields in std::iter::once(object).chain(specific) {
        is_known |= read_host_fields(
            fields,
            &mut verdict,
            question,
            !std::ptr::eq(fields, object),
        )?;
    }
    if verdict.decision.is_some() && verdict.reason.is_empty() {
        verdict.reason = explanation();
    }
    if !is_known && specific.is_none() && !question.as_host {
        verdict.context = Value::from(object.clone()).to_string();
    }
    Ok(verdict)
}

/// Reads one level of the hosts' hook JSON, and says whether it held any.
fn read_host_fields(
    fields: &Object,
    verdict: &mut Verdict,
    question: Question,
    is_specific: bool,
) -> Result<bool, String> {
    let mut is_known = false;
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        match (key.as_str(), value) {
            ("decision", Value::Object(inner)) if inner.contains_key("behavior") => {
                read_host_fields(inner, verdict, question, false)?;
                verdict.reason = words(inner).unwrap_or_default();
            }
            ("decision" | "permissionDecision" | "behavior", _) => {
                verdict.decision = verdict.decision.max(decision(key, value)?)
            }
            ("continue", Value::Bool(false)) => {
                verdict.end_turn = true;
                // On Stop, not continuing is what the agent is about to do anyway.
                verdict.decision = verdict
                    .decision
                    .max((!question.event.is_stop()).then_some(Decision::Deny));
            }
            ("continue", Value::Bool(true)) | ("suppressOutput" | "hookEventName", _) => {}
            ("continue", _) => return Err(wrong_type("`continue`", value, "true or false")),
            ("additionalContext", _) => append(&mut verdict.context, &crate::text::plain(value)),
            ("systemMessage", _) => append(&mut verdict.notice, &crate::text::plain(value)),
            ("updatedInput" | "modifiedArgs", _) => {
                verdict.updated_input = rewrite(question, value, false)?
            }
            // Gemini CLI's form names only the arguments that change.
            ("tool_input", _) if is_specific => {
                verdict.updated_input = rewrite(question, value, true)?
            }
            ("permissionDecisionReason", _) => {}
            _ if is_specific => drop(
                verdict
                    .host_fields
                    .get_or_insert_default()
                    .insert(key.clone(), value.clone()),
            ),
            _ => continue,
        }
        is_known = true;
    }
    Ok(is_known)
}

fn decision(key: &str, value: &Value) -> Result<Option<Decision>, String> {
    match value.as_str().map(str::to_lowercase).as_deref() {
        Some("deny" | "block") => Ok(Some(Decision::Deny)),
        Some("ask" | "defer") => Ok(Some(Decision::Ask)),
        // On the hosts that take it, this only says that the hook does not object.
        Some("allow") if key == "decision" => Ok(None),
        Some("allow" | "approve") => Ok(Some(Decision::Allow)),
        _ => Err(wrong_type(
            &format!("`{key}`"),
            value,
            "allow, ask, deny or block",
        )),
    }
}

fn rewrite(question: Question, given: &Value, is_partial: bool) -> Result<Option<Value>, String> {
    let Some(input) = question.input else {
        return Ok(None);
    };
    let updated = match (input, given) {
        (Value::Object(old), Value::Object(new)) if is_partial => {
            old.clone().into_iter().chain(new.clone()).collect()
        }
        (_, Value::Object(_)) | (Value::String(_), Value::String(_)) => given.clone(),
        _ => return Err(wrong_type("the new input", given, "an object")),
    };
    Ok((updated != *input).then_some(updated))
}

fn wrong_type(what: &str, value: &Value, expected: &str) -> String {
    format!(
        "its reply has {} for {what}, which must be {expected}",
        clip::head(&value.to_string(), 200)
    )
}
