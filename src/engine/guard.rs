//! The verdicts that hookgate gives by itself: on a broken config, an untrusted project, and an
//! agent that reaches for hookgate's own files.

use super::{Scene, View, Visit};
use crate::config::project::PROJECT_FILES;
use crate::config::{Layer, Origin, Standing};
use crate::event::action::Action;
use crate::event::{EventKind, path};
use crate::grade::Grade;
use crate::hook::Work;
use crate::shell::{Access, PathForm, Pattern};
use crate::verdict::{Decision, Verdict};

const OWN_COMMANDS: &str =
    "hookgate trust:*, hookgate untrust:*, hookgate uninstall:*, hookgate outbox drop:*";
const REMOVERS: [&str; 8] = [
    "rm",
    "mv",
    "unlink",
    "shred",
    "trash",
    "git",
    "del",
    "remove-item",
];

/// Each comes with the name that the trace shows.
pub(super) fn own_verdicts(scene: &Scene) -> impl Iterator<Item = (&'static str, Verdict)> {
    let kind = scene.event.kind;
    let is_call = kind.is_gate() && kind.has_tool();
    let broken = scene.visit.engine.config.fatal().filter(|_| is_call).map(|problem| {
        let words = format!("[hookgate] Tool calls are refused until this config is mended: {problem}. The user can run `hookgate check`.");
        ("(config)", Verdict::new(Decision::Deny, words))
    });
    let meddling = (is_call && !scene.visit.is_remote())
        .then(|| {
            scene
                .actions
                .list
                .iter()
                .find_map(|action| meddling(scene, *action))
        })
        .flatten();
    broken.into_iter().chain(meddling.map(|what| {
        (
            "(built-in)",
            Verdict::new(
                Decision::Ask,
                format!("[hookgate] This {what}, which is for the user to approve."),
            ),
        )
    }))
}

fn meddling(scene: &Scene, action: Action) -> Option<&'static str> {
    let (actions, engine) = (&scene.actions, scene.visit.engine);
    let program = actions.program(action).and_then(|program| program.name());
    if program.is_some_and(|name| name.eq_ignore_ascii_case("hookgate")) {
        let (line, index) = (actions.line.as_ref()?, action.program?);
        if Pattern::parse_list(OWN_COMMANDS)
            .ok()?
            .iter()
            .any(|pattern| pattern.grade(line, index) > Grade::No)
        {
            return Some("changes which hooks are in force, or what they send");
        }
    }
    let file = actions
        .file(action)
        .filter(|file| file.access == Access::Write)?;
    let own_files = engine.own_files.get_or_init(|| {
        let folders = engine.folders();
        let given = match &engine.settings.origin {
            Origin::File(_) => engine.config.layers.last().map(|layer| &layer.source.path),
            Origin::Layers | Origin::Text { .. } => None,
        };
        [
            &folders.system,
            &folders.config,
            &folders.state,
            &folders.cache,
        ]
        .into_iter()
        .chain(given)
        .map(|own| path::folder(&own.to_string_lossy()))
        .collect()
    });
    // As in `"$XDG_CONFIG_HOME/hookgate/hooks.yaml"`.
    let is_own_tail = file.form == PathForm::Tail && file.path.contains("/hookgate/hooks.");
    if is_own_tail
        || own_files.iter().any(|own| {
            path::below(own, &file.path).is_some()
                || file.tree && path::below(&file.path, own).is_some()
        })
    {
        return Some("writes to hookgate's config or state");
    }
    let name = path::name(&file.path);
    let is_project_file = PROJECT_FILES.iter().any(|own| {
        name == *own
            || name.contains('*') && name.starts_with('.') && fast_glob::glob_match(name, own)
    });
    let patch_removes = || {
        actions
            .call
            .and_then(|call| call.patch())
            .is_some_and(|patch| {
                patch.contains("*** Delete File: ") || patch.contains("*** Move to: ")
            })
    };
    (is_project_file
        && (program.is_some_and(|name| REMOVERS.contains(&name)) && !file.redirection
            || patch_removes()))
    .then_some("removes the project's hooks")
}

/// A rule's decision. One that cannot be sure of its match asks instead of denying.
pub(super) fn rule_decision(decision: Option<Decision>, message: String, view: &View) -> Verdict {
    match decision {
        Some(Decision::Deny | Decision::Ask) if view.grade == Grade::Unsure => {
            let action = Some(view.deciding_action())
                .filter(|action| !action.is_empty())
                .map_or("this".into(), |action| format!("`{action}`"));
            Verdict::new(
                Decision::Ask,
                format!("{message} (hookgate cannot tell whether {action} falls under this rule.)"),
            )
        }
        Some(decision) => Verdict::new(decision, message),
        None => Verdict::default(),
    }
}

/// What a matching hook of a project that is not yet trusted says. It runs nothing and fills in nothing.
pub(super) fn untrusted(view: &View, layer: &Layer) -> Option<Verdict> {
    let (hook, kind) = (view.hook, view.scene.event.kind);
    if !hook.is_gate(kind) || !kind.has_tool() || hook.observe {
        return None;
    }
    match &hook.work {
        Work::Rule(rule)
            if kind == EventKind::PreToolUse && rule.decision > Some(Decision::Allow) =>
        {
            Some(rule_decision(rule.decision, rule.message.to_string(), view))
        }
        Work::Rule(_) | Work::Invalid(_) => None,
        Work::Command(_) | Work::Request(_) => Some(Verdict::new(
            Decision::Ask,
            format!(
                "This hook of {} would check the call, but the file is not trusted. The user can run `hookgate trust` or `hookgate untrust`.",
                layer.source.path.display()
            ),
        )),
    }
}

/// What the user should know about the config, once per session.
pub(super) fn news_of_config(visit: Visit) -> String {
    let news = visit.engine.config.layers.iter().filter_map(|layer| {
        let file = layer.source.path.display();
        match layer.standing {
            Standing::Undecided => Some(format!("hookgate: {file} runs nothing until you choose `hookgate trust` or `hookgate untrust`.")),
            Standing::Changed => Some(format!("hookgate: {file} has changed. Its last trusted version is in force until you run `hookgate trust`.")),
            Standing::Trusted => Some(format!("hookgate: {}. Run `hookgate check`.", layer.compiled.summary.first_error.as_ref()?)),
            Standing::Declined => None,
        }
    });
    let is_new = |words: &String| {
        visit.memory.update(|session| {
            session
                .told
                .insert(xxhash_rust::xxh3::xxh3_64(words.as_bytes()))
        })
    };
    news.filter(is_new).collect::<Vec<_>>().join("\n")
}
