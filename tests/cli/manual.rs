//! The READMEs and the manual show what really works.

use crate::common::{Sandbox, code_blocks};
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let files = ["", "docs"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap());
    files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

#[test]
fn the_first_command_gives_the_answer_that_is_shown() {
    let readme = include_str!("../../README.md");
    let (_, arguments) = code_blocks(readme, "sh")[0]
        .split_once("&& hookgate")
        .unwrap();
    let line = format!(
        "cd '{ROOT}' && '{}' {arguments}",
        env!("CARGO_BIN_EXE_hookgate")
    );
    assert_eq!(
        Sandbox::new().sh(&line).stdout,
        code_blocks(readme, "json")[0].trim_start()
    );
}

#[test]
fn every_config_is_valid() {
    for (page, text) in pages() {
        for config in code_blocks(&text, "yaml") {
            let done = Sandbox::with_config(config).hookgate(&["check"]);
            assert_eq!(done.code, 0, "{}: {}", page.display(), done.stdout);
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    let link = regex::Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    for (page, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&found[1])
            };
            let content = std::fs::read_to_string(target)
                .unwrap_or_default()
                .to_lowercase();
            let heading = found.get(2).map_or(String::new(), |name| {
                format!("# {}\n", name.as_str().replace('-', " "))
            });
            assert!(
                !content.is_empty() && content.contains(&heading),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}
