//! Trying a hook's `examples`.

use crate::config::Example;
use crate::engine::{Engine, View};
use crate::event::action::Touched;
use crate::event::{Event, EventKind, tool};
use crate::grade::Grade;
use crate::hook::{Hook, Work};
use crate::mistake::Mistake;
use crate::verdict::Decision;
use serde_json::{Value, json};

pub(super) fn try_example(engine: &Engine, hook: &Hook, example: &Example) -> Result<(), Mistake> {
    let event = example_event(engine, hook, &example.call)?;
    engine.imagine(&event, |scene| {
        let edited = example.call["write"]
            .as_str()
            .filter(|_| hook.edited_globs().next().is_some() && !event.kind.has_tool());
        let edited = edited
            .map(|path| Touched::written(&crate::event::path::join(&scene.actions.base, path)));
        let view = View::with_edits(scene, hook, edited.into_iter().collect());
        let is_allow =
            matches!(&hook.work, Work::Rule(rule) if rule.decision == Some(Decision::Allow));
        let (does, verb) = if is_allow {
            (view.grants(), "grant")
        } else {
            (view.fires(), "match")
        };
        if does == example.must_match {
            return Ok(());
        }
        let trace = view.trace(crate::HookOutcome::Skipped, "");
        let part = &trace.part;
        let mut why = Vec::from_iter(match view.grade {
            _ if part.is_empty() => None,
            Grade::Yes if is_allow && example.must_match => {
                Some("every program and file of a call must match as written".into())
            }
            Grade::No if part.starts_with("Bash(") && !part.contains('*') => Some(format!(
                "`{part}` means exactly these words; end it with `:*` for any arguments"
            )),
            grade => Some(format!("the grade of `{part}` is {}", grade.name())),
        });
        why.extend(trace.facts);
        let message = if does {
            format!(
                "`{}` should skip this example, and would {verb} it",
                hook.name
            )
        } else {
            format!("`{}` does not {verb} this example", hook.name)
        };
        Err(Mistake {
            message,
            hint: Some(why.join("; ")).filter(|why| !why.is_empty()),
            span: None,
        })
    })
}

fn example_event(engine: &Engine, hook: &Hook, example: &Value) -> Result<Event, Mistake> {
    let kind = hook
        .events
        .iter()
        .min_by_key(|kind| !kind.has_tool())
        .unwrap_or(EventKind::PreToolUse);
    let mut event =
        json!({"hook_event_name": kind.name(), "cwd": engine.project().to_string_lossy()});
    let only = |key: &str| {
        example
            .as_object()
            .filter(|fields| fields.len() == 1)
            .and_then(|fields| fields.get(key)?.as_str())
    };
    let fields =
        match (example, only("write"), only("read")) {
            (Value::String(prompt), ..) if !kind.has_tool() => json!({"prompt": prompt}),
            (Value::String(line), ..) => tool::bash(line),
            (_, Some(path), _) => tool::write(path),
            (.., Some(path)) => tool::read(path),
            (Value::Object(fields), ..)
                if fields
                    .keys()
                    .all(|key| crate::fact::Fact::parse(key).is_ok()) =>
            {
                example.clone()
            }
            _ => return Err(Mistake::new("this is no example").hint(
                "write a shell line in quotes, {write: PATH}, {read: PATH} or an event's fields",
            )),
        };
    for (name, value) in fields.as_object().into_iter().flatten() {
        event[name] = value.clone();
    }
    let event =
        Event::from_hookgate(event.to_string()).map_err(|error| Mistake::new(error.to_string()))?;
    if !hook.events.contains(event.kind) {
        return Err(Mistake::new(format!("the hook is not for {}", event.kind)));
    }
    Ok(event)
}
