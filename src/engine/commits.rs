//! PostCommit: which commits a shell call really made, by what it added to the reflog.

use super::{Mode, Scene, Visit, makeup};
use crate::clock::since_epoch;
use crate::event::{Event, EventKind, path};
use crate::git::Repository;
use crate::session::{ReflogMark, push_bounded};
use crate::verdict::Verdict;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

/// Before a call, marks each repository that it may commit to. After it, gives the new commits, oldest first.
pub(super) fn follow(visit: Visit, event: &Event, verdict: &Verdict) -> Vec<Value> {
    let is_before = event.kind == EventKind::PreToolUse && !verdict.is_denied();
    let is_after = matches!(
        event.kind,
        EventKind::PostToolUse | EventKind::PostToolUseFailure
    );
    let is_wanted = visit.engine.config.in_force().any(|layer| {
        layer
            .compiled
            .summary
            .events
            .contains(EventKind::PostCommit)
    });
    if !is_wanted || !(is_before || is_after) || visit.is_remote() || visit.mode != Mode::Live {
        return Vec::new();
    }
    let scene = Scene::new(visit, event);
    let call = event
        .text("tool_use_id")
        .map_or_else(|| makeup::call_hash(event), |id| xxh3_64(id.as_bytes()));
    let programs: Vec<_> = scene
        .actions
        .programs()
        .iter()
        .filter(|program| program.may_commit())
        .collect();
    let folders = programs.iter().map(|program| {
        path::clean(
            &scene
                .actions
                .directory(program)
                .unwrap_or_else(|| scene.actions.base.to_string()),
        )
    });
    let repositories: BTreeMap<_, _> = folders
        .filter_map(|folder| Repository::around(Path::new(&folder)))
        .map(|found| (found.root().to_string_lossy().into_owned(), found))
        .collect();
    let now = since_epoch().as_secs();
    // The mark under no name holds the call's start, for a repository that the call itself makes.
    let swap_mark = |name: &str, line: u64| {
        visit.memory.update(|session| {
            let marks = &mut session.reflog_marks;
            let old = marks
                .iter()
                .position(|mark| mark.call == call && mark.repository == name)
                .map(|at| marks.remove(at).line);
            if is_before {
                push_bounded(
                    marks,
                    ReflogMark {
                        call,
                        repository: name.to_owned(),
                        line,
                    },
                );
            }
            old
        })
    };
    let start = (!programs.is_empty()).then(|| swap_mark("", now)).flatten();
    let mut commits = Vec::new();
    for (name, repository) in repositories {
        let reflog = repository
            .git(&[
                "log",
                "-g",
                if is_before { "-n1" } else { "-n200" },
                "--date=unix",
                "--format=%H %gd %gs",
                "HEAD",
                "--",
            ])
            .unwrap_or_default();
        let mark = swap_mark(
            &name,
            xxh3_64(reflog.lines().next().unwrap_or_default().as_bytes()),
        );
        if is_after {
            let made = made_since(&reflog, mark, start, repository.branch(), &event.payload);
            let new = made
                .into_iter()
                .rev()
                .filter(|(sha, _)| announce(visit, sha));
            commits.extend(new.filter_map(|(sha, branch)| describe(&repository, sha, branch)));
        }
    }
    commits
}

/// The commits above the mark, newest first, each with its branch. Without a mark, those since the
/// call's `start`, and those that its output names.
fn made_since<'r>(
    reflog: &'r str,
    mark: Option<u64>,
    start: Option<u64>,
    mut branch: Option<String>,
    output: &str,
) -> Vec<(&'r str, Option<String>)> {
    let mut made = Vec::new();
    for line in reflog
        .lines()
        .take_while(|line| Some(xxh3_64(line.as_bytes())) != mark)
    {
        let [sha, selector, action] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (verb, subject) = action.split_once(": ").unwrap_or((action, ""));
        if let Some((earlier, _)) = subject
            .strip_prefix("moving from ")
            .and_then(|moved| moved.split_once(" to "))
            .filter(|_| verb == "checkout")
        {
            branch = Some(earlier.to_owned());
        }
        let is_commit = verb.starts_with("commit")
            || matches!(verb, "revert" | "am")
            || verb == "cherry-pick" && subject != "fast-forward"
            || subject.starts_with("Merge made by");
        let time = selector
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse::<u64>()
            .ok();
        if is_commit
            && (mark.is_some()
                || start.is_some() && time >= start
                || sha
                    .get(..7)
                    .is_some_and(|short| output.contains(&format!(" {short}"))))
        {
            made.push((sha, branch.clone()));
        }
    }
    made
}

/// Whether this is the first time that the session hears of the commit.
fn announce(visit: Visit, sha: &str) -> bool {
    visit.memory.update(|session| {
        let is_new = !session.commits.iter().any(|known| known == sha);
        if is_new {
            push_bounded(&mut session.commits, sha.to_owned());
        }
        is_new
    })
}

fn describe(repository: &Repository, sha: &str, branch: Option<String>) -> Option<Value> {
    let shown = repository.git(&[
        "log",
        "-n1",
        "-z",
        "--root",
        "-m",
        "--first-parent",
        "--no-renames",
        "--name-only",
        "--format=%B",
        sha,
        "--",
    ])?;
    let mut parts = shown.split('\0').map(|part| part.trim_matches('\n'));
    Some(
        json!({"sha": sha, "message": parts.next(), "branch": branch, "files": parts.filter(|file| !file.is_empty()).collect::<Vec<_>>()}),
    )
}
