//! Where paths really lead. Unlike `canonicalize`, this also works for a file that is yet to be written.

use crate::event::path;
use std::io::ErrorKind;

const DEAD_ENDS: [ErrorKind; 4] = [
    ErrorKind::NotFound,
    ErrorKind::NotADirectory,
    ErrorKind::InvalidFilename,
    ErrorKind::PermissionDenied,
];
const MAX_LINKS: usize = 40;
/// How many names are looked at for one shell glob.
const MAX_NAMES: usize = 10_000;

/// Follows the symlinks in `rest`, starting from the real folder `base`.
pub(super) fn resolve(base: &str, rest: &str) -> String {
    follow(base.to_owned(), rest, &mut 0)
}

fn follow(mut real: String, rest: &str, links: &mut usize) -> String {
    // Nothing below a missing folder needs a look.
    let mut missing_from = usize::MAX;
    for part in rest.split('/') {
        let parent = real.len();
        path::push(&mut real, part);
        if real.len() <= parent || parent >= missing_from || *links > MAX_LINKS {
            missing_from = if real.len() < missing_from {
                usize::MAX
            } else {
                missing_from
            };
            continue;
        }
        match std::fs::read_link(&real) {
            Ok(target) => {
                *links += 1;
                real = follow(
                    String::new(),
                    &path::join(&real[..parent], &target.to_string_lossy()),
                    links,
                );
            }
            Err(error) if DEAD_ENDS.contains(&error.kind()) => missing_from = real.len(),
            Err(_) => {}
        }
    }
    real
}

/// The files that a shell would put in the place of `glob`, as named and as they really are.
pub(super) fn expand(base: &str, glob: &str) -> Vec<String> {
    let mut found = vec![base.to_owned()];
    let mut budget = MAX_NAMES;
    for part in glob.split('/').filter(|part| !part.is_empty()) {
        let is_pattern = part.contains(['*', '?', '[', '{']);
        let mut next = Vec::new();
        for folder in &found {
            if !is_pattern {
                next.push(path::join(folder, part));
                continue;
            }
            for entry in std::fs::read_dir(format!("{folder}/"))
                .into_iter()
                .flatten()
                .flatten()
                .take(budget)
            {
                let name = entry.file_name().to_string_lossy().into_owned();
                budget -= 1;
                if (part.starts_with('.') || !name.starts_with('.'))
                    && fast_glob::glob_match(part, &name)
                {
                    next.push(format!("{folder}/{name}"));
                }
            }
        }
        found = next;
    }
    found.retain(|file| std::fs::symlink_metadata(file).is_ok());
    found
        .iter()
        .flat_map(|file| [path::clean(file), resolve(base, &file[base.len()..])])
        .collect()
}
