//! The hook settings that need a session's memory: `once`, `cooldown` and `Edited`.

use super::{Scene, View};
use crate::event::EventKind;
use crate::grade::Grade;
use crate::hook::Once;
use crate::session::{Session, push_bounded};
use crate::shell::{Access, PathForm};
use std::time::SystemTime;

fn crossing(view: &View) -> Option<(u64, String)> {
    (view.hook.once == Some(Once::Crossing))
        .then(|| (view.hook.id, view.scene.event.agent_id().to_owned()))
}

/// Takes the hook's turn to fire, or says why it has none. Of several processes, one gets it.
pub(super) fn claim(view: &View) -> Result<(), &'static str> {
    let (hook, memory, now) = (view.hook, view.scene.visit.memory, SystemTime::now());
    if !hook.is_limited() {
        return Ok(());
    }
    let is_due = |session: &Session| match session.fired.get(&hook.id) {
        Some(_) if hook.once == Some(Once::Session) => Err("it fires once per session"),
        _ if crossing(view).is_some_and(|crossing| session.holding.contains(&crossing)) => {
            Err("its condition has held since it fired")
        }
        // Another process may have read the clock after us and taken the lock before us.
        Some(last)
            if hook.cooldown.is_some_and(|rest| {
                now.duration_since(*last)
                    .unwrap_or_else(|ahead| ahead.duration())
                    < rest
            }) =>
        {
            Err("it is cooling down")
        }
        _ => Ok(()),
    };
    memory.peek(is_due)?;
    memory.update(|session| {
        is_due(session)?;
        session.fired.insert(hook.id, now);
        session.holding.extend(crossing(view));
        Ok(())
    })
}

/// The hook's condition is false, so it can cross again. A fact that is absent for a moment is no proof of that.
pub(super) fn rearm(view: &View) {
    let memory = view.scene.visit.memory;
    let is_false = || !view.lacks_a_fact() && view.passes_matcher();
    if let Some(crossing) = crossing(view)
        .filter(|crossing| is_false() && memory.peek(|session| session.holding.contains(crossing)))
    {
        memory.update(|session| session.holding.remove(&crossing));
    }
}

/// Remembers, for each hook with `Edited`, the files of its globs that this call wrote.
pub(super) fn note_edits(scene: &Scene) {
    // A line that failed may have written first. A file tool that failed has not.
    let has_run = scene.event.kind == EventKind::PostToolUse
        || scene.event.kind == EventKind::PostToolUseFailure && scene.actions.line.is_some();
    if !has_run {
        return;
    }
    let mut edits: Vec<(u64, String)> = Vec::new();
    for layer in scene.visit.engine.config.in_force() {
        for hook in layer
            .compiled
            .summary
            .watching_edits
            .iter()
            .map(|place| layer.compiled.hook(*place))
        {
            let view = View::unjudged(scene, hook);
            let written = scene
                .actions
                .files
                .iter()
                .filter(|file| file.access == Access::Write);
            for file in written.filter(|file| {
                hook.edited_globs()
                    .any(|globs| globs.grade(file, &view) > Grade::No)
            }) {
                let paths = Some(view.paths_of(file))
                    .filter(|paths| file.form == PathForm::Glob && !paths.is_empty());
                edits.extend(
                    paths
                        .unwrap_or_else(|| vec![file.path.clone()])
                        .into_iter()
                        .map(|path| (hook.id, path)),
                );
            }
        }
    }
    if !edits.is_empty() {
        scene.visit.memory.update(|session| {
            session.edits += 1;
            for (hook, path) in &edits {
                let files = session.edited.entry(*hook).or_default();
                files.retain(|(_, known)| known != path);
                push_bounded(files, (session.edits, path.clone()));
            }
        });
    }
}

/// The hook has passed, so the edits that it saw no longer count. Those made while it ran still do.
pub(super) fn pass(view: &View) {
    if let Some(seen) = view.edits_seen() {
        view.scene.visit.memory.update(|session| {
            session
                .edited
                .entry(view.hook.id)
                .or_default()
                .retain(|(number, _)| *number > seen)
        });
    }
}
