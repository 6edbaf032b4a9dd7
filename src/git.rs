//! Facts about a git repository. The common ones come from its files, without starting git.

use crate::files;
use crate::hook::command::Process;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const GIT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Repository {
    root: PathBuf,
    /// The worktree's own folder of git's files.
    git_folder: PathBuf,
}

fn first_line(path: &Path) -> Option<String> {
    Some(
        files::read_text(path)
            .ok()?
            .lines()
            .next()?
            .trim()
            .to_owned(),
    )
}

impl Repository {
    /// The repository that holds `path`, which need not exist.
    pub fn around(path: &Path) -> Option<Self> {
        let (root, marker) = path
            .ancestors()
            .find_map(|folder| Some((folder, folder.join(".git").metadata().ok()?)))?;
        let dot_git = root.join(".git");
        let git_folder = if marker.is_dir() {
            dot_git
        } else {
            root.join(first_line(&dot_git)?.strip_prefix("gitdir: ")?)
        };
        Some(Self {
            root: root.to_owned(),
            git_folder,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `None` when no branch is checked out.
    pub fn branch(&self) -> Option<String> {
        match first_line(&self.git_folder.join("HEAD"))?.strip_prefix("ref: refs/heads/")? {
            // The reftable format keeps only this placeholder in the file.
            ".invalid" => self
                .git(&["symbolic-ref", "--short", "HEAD"])
                .map(|name| name.trim().to_owned()),
            name => Some(name.to_owned()),
        }
    }

    /// The URL of `origin`, or else of the first remote, without a password or token.
    pub fn remote(&self) -> Option<String> {
        let common = self
            .git_folder
            .join(first_line(&self.git_folder.join("commondir")).unwrap_or_default());
        let config = files::read_text(&common.join("config")).ok()?;
        let mut section = "";
        let urls = config.lines().map(str::trim).filter_map(|line| {
            if line.starts_with('[') {
                section = line;
            }
            let (key, url) = line
                .split_once('=')
                .filter(|_| section.starts_with("[remote "))?;
            key.trim().eq_ignore_ascii_case("url").then(|| {
                (
                    !section.contains("\"origin\""),
                    url.trim().trim_matches('"'),
                )
            })
        });
        let (_, url) = urls.min_by_key(|(is_other, _)| *is_other)?;
        Some(without_credentials(url))
    }

    /// What git prints, if it succeeds.
    pub fn git(&self, args: &[&str]) -> Option<String> {
        // Neither may the repository's config start a program, nor a variable name another repository.
        let safe = [
            "git",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "log.showSignature=false",
        ];
        let process = Process {
            args: safe.iter().chain(args).map(|&arg| arg.into()).collect(),
            folder: self.root.clone(),
            env: ["GIT_DIR", "GIT_WORK_TREE"]
                .map(|name| (name.into(), None))
                .into(),
            input: String::new(),
        };
        let finished = process.run(Instant::now() + GIT_TIMEOUT).ok()?;
        finished.status?.success().then(|| finished.stdout.text())
    }
}

fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    match rest.rsplit_once('@') {
        Some((user, place)) if scheme != "ssh" || user.contains(':') => {
            format!("{scheme}://{place}")
        }
        _ => url.to_owned(),
    }
}

/// Where `folder` of a linked worktree is in the main one. The main repository must name the
/// worktree too, so a downloaded folder cannot borrow its identity.
pub(crate) fn in_main_worktree(folder: &Path) -> Option<PathBuf> {
    let repository = Repository::around(folder)
        .filter(|repository| repository.git_folder != repository.root.join(".git"))?;
    let own = dunce::canonicalize(&repository.git_folder).ok()?;
    let common = own
        .parent()
        .filter(|parent| parent.ends_with("worktrees"))?
        .parent()?;
    let back_link =
        dunce::canonicalize(own.join(first_line(&own.join("gitdir"))?).parent()?).ok()?;
    let main = if common.ends_with(".git") {
        common.parent()?
    } else {
        common
    };
    let inside = folder
        .strip_prefix(&back_link)
        .ok()
        .filter(|_| back_link == repository.root)?;
    Some(main.iter().chain(inside).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_remote_keeps_its_ssh_user_and_loses_its_token() {
        for (url, expected) in [
            (
                "https://me:secret@example.com/a.git",
                "https://example.com/a.git",
            ),
            (
                "https://token@example.com/a.git",
                "https://example.com/a.git",
            ),
            ("ssh://git@example.com/a.git", "ssh://git@example.com/a.git"),
            ("git@example.com:a.git", "git@example.com:a.git"),
        ] {
            assert_eq!(super::without_credentials(url), expected);
        }
    }
}
