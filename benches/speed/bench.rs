//! Programs in scratch homes, and the events that they are fed.

use crate::race::Runner;
use anyhow::Result;
use serde_json::{Value, json};
use std::ffi::{OsStr, OsString};
use std::fs;

pub const UNWANTED: [&str; 5] = [
    "ls -la src",
    "git status --short",
    "cd app && npm test 2>&1 | tail -20",
    "grep -rn TODO src --include='*.rs' | head",
    "cargo build --release && ./target/release/app --help > help.txt",
];

pub struct Bench {
    pub root: tempfile::TempDir,
    pub hookgate: OsString,
}

pub fn event(fields: Value) -> String {
    let mut event = json!({"session_id": "bench", "hook_event_name": "PreToolUse", "permission_mode": "default", "tool_use_id": "call-1"});
    fields
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(name, value)| event[name] = value.clone());
    event.to_string()
}

pub fn bash(line: &str) -> String {
    event(json!({"tool_name": "Bash", "tool_input": {"command": line}}))
}

impl Bench {
    /// A program in a new home folder, on the calls that no rule wants.
    pub fn program(&self, args: &[&dyn AsRef<OsStr>], expected: &'static str) -> Result<Runner> {
        let home = tempfile::tempdir_in(&self.root)?.keep();
        for folder in [
            "project/.git",
            "project/src",
            "project/app",
            ".config/hookgate",
            ".rippy",
        ] {
            fs::create_dir_all(home.join(folder))?;
        }
        let args = args
            .iter()
            .map(|argument| argument.as_ref().to_owned())
            .collect();
        Ok(Runner {
            args,
            home,
            inputs: UNWANTED.map(bash).into(),
            expected,
            ..Runner::default()
        })
    }

    /// As `install` registers it.
    pub fn hookgate(&self, config: &str, expected: &'static str) -> Result<Runner> {
        let runner = self.program(
            &[
                &self.hookgate,
                &"run",
                &"--host",
                &"claude",
                &"--event",
                &"PreToolUse",
                &"--deadline",
                &"590s",
            ],
            expected,
        )?;
        fs::write(runner.home.join(".config/hookgate/hooks.yaml"), config)?;
        Ok(runner)
    }

    pub fn with_hooks(
        &self,
        count: usize,
        settings: &str,
        expected: &'static str,
    ) -> Result<Runner> {
        self.hookgate(
            &format!(
                "hooks:\n{}",
                format!("  - {{events: PreToolUse, {settings}}}\n").repeat(count)
            ),
            expected,
        )
    }

    /// Another command in the same home folder.
    pub fn beside(&self, runner: &Runner, line: &str, expected: &'static str) -> Runner {
        let args = std::iter::once(self.hookgate.clone())
            .chain(line.split(' ').map(OsString::from))
            .collect();
        Runner {
            args,
            expected,
            ..runner.clone()
        }
    }
}
