//! What an earlier release stored still opens. The outbox's turn is in `tests/network`.

use crate::common::Sandbox;
use std::path::Path;

/// Copies a folder of `tests/data/stored` into the state folder.
pub fn restore(sandbox: &Sandbox, fixture: &str, folder: &str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/stored");
    for file in std::fs::read_dir(fixtures.join(fixture)).unwrap().flatten() {
        let text = std::fs::read_to_string(file.path()).unwrap();
        sandbox.write(
            sandbox.state().join(folder).join(file.file_name()),
            text.replace("PROJECT", sandbox.project.to_str().unwrap()),
        );
    }
}

#[test]
fn trust_of_version_1() {
    let sandbox = Sandbox::new();
    let project = xxhash_rust::xxh3::xxh3_128(sandbox.project.to_str().unwrap().as_bytes());
    restore(&sandbox, "trust-v1", &format!("trust/{project:032x}"));
    sandbox.write(".hookgate.yaml", "hooks: []");
    sandbox.bash("ls").assert("deny", "the trusted version");
}

#[test]
fn a_log_of_version_1() {
    let sandbox = Sandbox::new();
    restore(&sandbox, "trace-v1", "trace");
    insta::assert_snapshot!(sandbox.hookgate(&["log", "--json"]).stdout);
}
