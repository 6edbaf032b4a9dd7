//! What `check` finds beyond the config's own text: failing examples, missing programs, and hooks
//! that an installed agent can never fire.

use crate::config::project::PROJECT_FILES;
use crate::config::{Document, Example, Problem, Written};
use crate::engine::{Engine, View};
use crate::event::action::Touched;
use crate::event::{Event, EventKind, tool};
use crate::grade::Grade;
use crate::hook::{Hook, Matcher, Program, Work, command};
use crate::host::Host;
use crate::mistake::{self, Mistake};
use crate::platform;
use crate::setup::shortfall::{self, Shortfall};
use crate::setup::{Machine, Registration};
use crate::text::Part;
use crate::verdict::Decision;
use serde_json::{Value, json};
use std::path::Path;

/// The agents that hookgate is registered with, or else those on this machine.
#[derive(Default)]
pub(crate) struct Installed {
    hosts: Vec<Host>,
    are_registered: bool,
}

pub(crate) fn installed_hosts() -> Installed {
    let Ok(machine) = Machine::here() else {
        return Installed::default();
    };
    let is_registered = |host: &Host| Registration::all(&machine, *host).any(|file| file.is_ok());
    let registered: Vec<Host> = Host::ALL.iter().copied().filter(is_registered).collect();
    let are_registered = !registered.is_empty();
    let hosts = if are_registered {
        registered
    } else {
        machine.agents()
    };
    Installed {
        hosts,
        are_registered,
    }
}

pub(crate) fn document(
    engine: &Engine,
    document: &Document,
    installed: &Installed,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    for written in &document.hooks {
        // A hook whose condition could not be read would match every example.
        if written.hook.condition.is_some() || !matches!(written.hook.work, Work::Invalid(_)) {
            problems.extend(written.examples.iter().filter_map(|example| {
                Some(at(
                    &example.place,
                    try_example(engine, &written.hook, example).err()?,
                ))
            }));
        }
        problems.extend(never_supplied(written, installed));
        problems.extend(missing_program(engine, written));
        problems.extend(odd_matcher(&written.hook).map(|mistake| Problem {
            is_error: false,
            ..at(&written.matcher_place, mistake)
        }));
    }
    problems
}

fn at(place: &Problem, mistake: Mistake) -> Problem {
    Problem {
        message: mistake.message,
        hint: mistake.hint,
        ..place.clone()
    }
}

/// Events and facts that an installed agent lacks. It is an error if no agent can fire the hook.
fn never_supplied(written: &Written, installed: &Installed) -> Vec<Problem> {
    let (hook, hosts) = (&written.hook, &installed.hosts);
    let can_fire = |host: &Host| {
        hook.events
            .iter()
            .any(|event| host.support(event).is_some())
    };
    let is_dead = installed.are_registered && !hosts.iter().any(can_fire);
    let lacks = hosts.iter().flat_map(|&host| {
        shortfall::of(host, hook)
            .into_iter()
            .map(move |lack| (host, lack))
    });
    let problem = |(host, lack): (Host, Shortfall)| {
        let (place, is_error) = match lack {
            Shortfall::Event(_) => (&written.events_place, is_dead),
            Shortfall::Fact(_) => (&written.condition_place, false),
            _ => return None,
        };
        let mistake =
            Mistake::new(format!("{} {lack}", host.title())).hint(shortfall::advice(host));
        Some(Problem {
            is_error,
            ..at(place, mistake)
        })
    };
    lacks.filter_map(problem).collect()
}

/// A project has one file. Says so if there is a second.
pub(crate) fn overshadowed(read: &Path) -> Option<Problem> {
    let other = PROJECT_FILES
        .iter()
        .map(|name| read.with_file_name(name))
        .find(|other| other != read && other.exists())?;
    Some(Problem::with_file(
        other,
        format!(
            "this file is not read, as {} comes first; join the two",
            read.display()
        ),
    ))
}

fn try_example(engine: &Engine, hook: &Hook, example: &Example) -> Result<(), Mistake> {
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
        let mut why = vec![format!("`{}` is {}", trace.part, view.grade.name())];
        why.retain(|_| !trace.part.is_empty());
        why.extend(trace.facts);
        if is_allow && view.grade == Grade::Yes && example.must_match {
            why = vec!["every program and file of a call must match as written".into()];
        }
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

/// A script that is named by its path must be there. A program on the PATH may well be on the agent's.
fn missing_program(engine: &Engine, written: &Written) -> Option<Problem> {
    const INTERPRETERS: [&str; 7] = ["sh", "bash", "python", "python3", "node", "ruby", "perl"];
    let program = written.program.as_ref()?;
    let (project, home) = (engine.project(), &engine.folders().home);
    let words: Vec<String> = match program {
        Program::Line { line, .. } => shlex::Shlex::new(line)
            .take(2)
            .map(|word| in_project(&word, project, home))
            .collect(),
        Program::Args(items) => items
            .iter()
            .take(2)
            .map_while(|item| {
                if let [Part::Literal(word)] = &item.0[..] {
                    Some(word.clone())
                } else {
                    None
                }
            })
            .collect(),
    };
    let is_plain = |word: &&String| {
        !word.contains(['$', '*', '=', '`', '(', '{', ';', '|', '&', '<', '>'])
            && !word.starts_with('-')
    };
    let first = words.first().filter(is_plain)?;
    let script = words
        .get(1)
        .filter(is_plain)
        .filter(|word| INTERPRETERS.contains(&first.as_str()) && word.contains(['/', '.']));
    let (name, file) = (
        script.unwrap_or(first),
        script.map_or_else(
            || command::locate(first, project),
            |script| project.join(script),
        ),
    );
    let on_path = || {
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
            .any(|folder| platform::is_executable(&folder.join(name)))
    };
    let (is_error, mistake) = match program {
        Program::Args(_) if file.is_relative() && !on_path() => (
            false,
            Mistake::new(format!("`{name}` is not on the PATH"))
                .hint("install it, or give its path"),
        ),
        _ if file.is_relative()
            || platform::is_executable(&file)
            || script.is_some() && file.is_file() =>
        {
            return None;
        }
        _ if file.is_file() => (
            true,
            Mistake::new(format!("`{name}` is not executable"))
                .hint(format!("run: chmod +x {name}")),
        ),
        _ => (
            true,
            Mistake::new(format!("`{name}` does not exist")).hint(format!(
                "a command starts in the project's root, {}",
                project.display()
            )),
        ),
    };
    Some(Problem {
        is_error,
        ..at(&written.program_place, mistake)
    })
}

/// Fills in the home folder and the project variables at the start of a word.
fn in_project(word: &str, project: &Path, home: &Path) -> String {
    match word.split_once('/') {
        Some(("~" | "$HOME" | "${HOME}", rest)) => home.join(rest).to_string_lossy().into_owned(),
        Some((variable, rest))
            if variable.starts_with('$')
                && variable.trim_end_matches('}').ends_with("_PROJECT_DIR") =>
        {
            project.join(rest).to_string_lossy().into_owned()
        }
        _ => word.to_owned(),
    }
}

fn odd_matcher(hook: &Hook) -> Option<Mistake> {
    let matcher = hook.matcher.as_ref()?;
    if !hook
        .events
        .iter()
        .any(|event| event.has_tool() || event.has_subject())
    {
        return Some(
            Mistake::new(
                "these events have nothing for a `matcher` to match, so the hook always fires",
            )
            .hint("use `if`"),
        );
    }
    let Matcher::Names(names) = matcher else {
        return None;
    };
    let unknown = names.iter().find(|name| {
        hook.events.iter().all(EventKind::has_tool)
            && tool::known(name).is_none()
            && !name.starts_with("mcp_")
    })?;
    let nearest = mistake::nearest(unknown, tool::names())?;
    Some(
        Mistake::new(format!("no tool that hookgate knows is called `{unknown}`"))
            .hint(format!("did you mean `{nearest}`?")),
    )
}
