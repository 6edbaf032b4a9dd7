//! `import`, on the files in `tests/data/import`.

use crate::common::Sandbox;
use serde_json::{Value, json};

#[test]
#[cfg(unix)]
fn each_thing_is_converted_or_named() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/import");
    for file in std::fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path())
    {
        let (sandbox, name) = (Sandbox::new(), file.file_name().unwrap().to_str().unwrap());
        // As an editor on Windows would save it.
        let text = format!(
            "\u{feff}{}",
            std::fs::read_to_string(&file)
                .unwrap()
                .replace('\n', "\r\n")
        );
        let copy = sandbox.write(sandbox.home.join("plugin/hooks").join(name), text);
        let done = sandbox.hookgate(&["import", copy.to_str().unwrap()]);
        assert_eq!(done.code, 0, "{done:?}");
        insta::assert_snapshot!(name, format!("{}---\n{}", done.stdout, done.stderr));
    }
}

fn imported(host: &str, hooks: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("settings.json", json!({ "hooks": hooks }).to_string());
    sandbox.configure(
        &sandbox
            .hookgate(&["import", "--host", host, "settings.json"])
            .stdout,
    );
    sandbox
}

fn group(matcher: &str, line: &str) -> Value {
    json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": line }] })
}

#[test]
fn an_imported_hook_still_rewrites_and_may_still_fail() {
    let rewrite = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "rtk ls"}}}'"#;
    let sandbox = imported(
        "claude",
        json!({ "PreToolUse": [group("Bash", "exit 1"), group("Bash", rewrite), group("Edit", "exit 2")] }),
    );
    let answer = sandbox.bash("ls");
    assert_eq!(answer.decision(), "");
    assert_eq!(
        answer.0["hookSpecificOutput"]["updatedInput"]["command"],
        "rtk ls"
    );
}

#[test]
fn an_imported_hook_still_speaks_its_agents_dialect() {
    let refuses = |sign: &str, answer: Value| {
        format!("if [[ $(cat) == *'{sign}'* ]]; then echo '{answer}'; fi")
    };

    let line = refuses(
        r#""tool_name":"write_file""#,
        json!({ "decision": "deny", "reason": "No" }),
    );
    let gemini = imported("gemini", json!({ "BeforeTool": [group("write_", &line)] }));
    let event = gemini.event(
        "BeforeTool",
        json!({ "tool_name": "write_file", "tool_input": { "file_path": "a" } }),
    );
    gemini.run("gemini", &event).assert("deny", "No");

    let line = refuses(
        r#""toolName":"bash""#,
        json!({ "permissionDecision": "deny", "permissionDecisionReason": "No" }),
    );
    let copilot = imported(
        "copilot",
        json!({ "preToolUse": [{ "type": "command", "bash": line, "matcher": "(bash|view)" }] }),
    );
    copilot
        .run("copilot", &copilot.bash_event("PreToolUse", "ls"))
        .assert("deny", "No");

    let codex = imported(
        "codex",
        json!({ "PreToolUse": [group("Write", "echo No >&2; exit 2")] }),
    );
    let patch = json!({ "command": "*** Begin Patch\n*** Delete File: a\n*** End Patch" });
    let event = codex.event(
        "PreToolUse",
        json!({ "tool_name": "apply_patch", "tool_input": patch }),
    );
    codex.run("codex", &event).assert("deny", "No");
}

#[test]
fn commands_come_through_word_for_word() {
    for line in [
        "  a: b # c",
        "'",
        "a\n\n  b\n",
        "\tno\r\n",
        "null",
        "- x",
        "名 \"\\\" \u{1b}",
        &"long  words ".repeat(40),
    ] {
        let sandbox = imported("claude", json!({ "Stop": [group("", line)] }));
        let config = sandbox.read(sandbox.home.join(".config/hookgate/hooks.yaml"));
        let config: Value = serde_saphyr::from_str(&config).unwrap();
        assert_eq!(config["hooks"][0]["command"], line);
    }
}

#[test]
fn a_file_that_cannot_be_imported_gets_the_cause() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        ("", "no `hooks`"),
        ("{\"a\": 1}", "no `hooks`"),
        ("{\n\"hooks\": {", "line 2"),
        (&"[".repeat(100_000), "nest"),
    ] {
        sandbox.write("a.json", text);
        let done = sandbox.hookgate(&["import", "a.json"]);
        assert!(
            done.code == 1 && done.stdout.is_empty() && done.stderr.contains(cause),
            "{done:?}"
        );
    }
}

#[test]
fn a_qwen_hook_that_does_not_object_grants_nothing() {
    let line = r#"echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'"#;
    let sandbox = imported("qwen", json!({ "PreToolUse": [group("", line)] }));
    for event in ["PermissionRequest", "PreToolUse"] {
        sandbox
            .run("qwen", &sandbox.bash_event(event, "make"))
            .assert_silent();
    }
}
