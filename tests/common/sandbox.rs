//! A scratch home and project in which the real program runs with an empty environment.

use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Sandbox {
    _root: tempfile::TempDir,
    pub home: PathBuf,
    /// `my project` in the home folder: the space keeps quoting honest.
    pub project: PathBuf,
    variables: Vec<(String, String)>,
}

/// What a process left behind.
#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The JSON that `hookgate run` printed.
#[derive(Debug, PartialEq)]
pub struct Answer(pub Value);

impl Sandbox {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap();
        let project = home.join("my project");
        std::fs::create_dir_all(project.join(".git")).unwrap();
        Self {
            _root: root,
            home,
            project,
            variables: Vec::new(),
        }
    }

    /// A sandbox whose user config is `yaml`.
    pub fn with_config(yaml: &str) -> Self {
        let sandbox = Self::new();
        sandbox.configure(yaml);
        sandbox
    }

    /// A sandbox whose user config has these hooks.
    pub fn with_hooks(hooks: Value) -> Self {
        Self::with_config(&format!("{:#}", json!({"hooks": hooks})))
    }

    pub fn configure(&self, yaml: &str) {
        self.write(self.home.join(".config/hookgate/hooks.yaml"), yaml);
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn state(&self) -> PathBuf {
        self.home.join(".local/state/hookgate")
    }

    /// Writes a file, by default in the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Writes an executable shell script.
    pub fn script(&self, path: &str, body: &str) {
        // A child writes it: a descriptor of ours could leak into another test's fork and keep the file busy.
        let mut writer = self.program("/bin/sh");
        writer.env("PATH", "/usr/bin:/bin").args([
            "-c",
            r#"mkdir -p "$(dirname "$0")" && cat > "$0" && chmod +x "$0""#,
            path,
        ]);
        assert_eq!(
            finish(&mut writer, format!("#!/bin/sh\n{body}\n").as_bytes()).code,
            0
        );
    }

    /// Really runs a shell line in the project, as someone who may commit.
    pub fn sh(&self, line: &str) -> Finished {
        self.write(
            "../.gitconfig",
            "[user]\nname = test\nemail = test@example.com\n",
        );
        finish(self.program("sh").args(["-c", line]), b"")
    }

    /// Every file in the state and cache folders.
    pub fn stored_files(&self) -> Vec<PathBuf> {
        let (mut files, mut folders) = (
            Vec::new(),
            vec![self.state(), self.home.join(".cache/hookgate")],
        );
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
            {
                if path.is_dir() {
                    &mut folders
                } else {
                    &mut files
                }
                .push(path);
            }
        }
        files
    }

    /// A file's text, which is empty if there is no such file.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.project.join(path)).unwrap_or_default()
    }

    /// Any program, started in the project with the sandbox's environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        for (name, folder) in [
            ("XDG_CONFIG_HOME", ".config"),
            ("XDG_STATE_HOME", ".local/state"),
            ("XDG_CACHE_HOME", ".cache"),
        ] {
            command.env(name, self.home.join(folder));
        }
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_hookgate"));
        command.args(args);
        command
    }

    /// Runs hookgate. In what it printed, the home folder reads `$HOME`.
    pub fn hookgate(&self, args: &[&str]) -> Finished {
        let done = finish(&mut self.command(args), b"");
        let hide = |text: &str| text.replace(self.home.to_str().unwrap(), "$HOME");
        Finished {
            code: done.code,
            stdout: hide(&done.stdout),
            stderr: hide(&done.stderr),
        }
    }

    /// An event of the sandbox's session and project, with `fields` added.
    pub fn event(&self, name: &str, fields: Value) -> Value {
        let mut event = json!({"hook_event_name": name, "session_id": "s1", "cwd": self.project});
        event
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        event
    }

    pub fn bash_event(&self, name: &str, line: &str) -> Value {
        self.event(
            name,
            json!({"tool_name": "Bash", "tool_input": {"command": line}}),
        )
    }

    pub fn write_event(&self, name: &str, path: &str) -> Value {
        self.event(name, json!({"tool_name": "Write", "tool_input": {"file_path": self.project.join(path), "content": ""}}))
    }

    /// Hands `payload` to `hookgate run`, which must always exit 0 with one JSON object.
    pub fn run_with(&self, args: &[&str], payload: &[u8]) -> Answer {
        let done = finish(self.command(&["run"]).args(args), payload);
        assert_eq!(done.code, 0, "{done:?}");
        Answer(serde_json::from_str(&done.stdout).unwrap_or_else(|_| panic!("no JSON: {done:?}")))
    }

    pub fn run(&self, host: &str, event: &Value) -> Answer {
        self.run_with(&["--host", host], event.to_string().as_bytes())
    }

    /// Claude Code is about to run `line`.
    pub fn bash(&self, line: &str) -> Answer {
        self.run("claude", &self.bash_event("PreToolUse", line))
    }
}

/// Runs a command to its end with `input` on stdin.
pub fn finish(command: &mut Command, input: &[u8]) -> Finished {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A program may answer without reading it all.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Finished {
        code: output.status.code().unwrap_or(-1),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

impl Answer {
    fn first(&self, pointers: &[&str]) -> &str {
        pointers
            .iter()
            .find_map(|pointer| self.0.pointer(pointer)?.as_str())
            .unwrap_or_default()
    }

    /// `deny`, `ask`, `allow` or empty, in any host's dialect.
    pub fn decision(&self) -> &str {
        match self.first(&[
            "/hookSpecificOutput/permissionDecision",
            "/hookSpecificOutput/decision/behavior",
            "/permissionDecision",
            "/behavior",
            "/decision",
        ]) {
            "block" => "deny",
            other => other,
        }
    }

    pub fn reason(&self) -> &str {
        self.first(&[
            "/hookSpecificOutput/permissionDecisionReason",
            "/hookSpecificOutput/decision/message",
            "/permissionDecisionReason",
            "/message",
            "/reason",
        ])
    }

    pub fn context(&self) -> &str {
        self.first(&[
            "/hookSpecificOutput/additionalContext",
            "/additionalContext",
        ])
    }

    pub fn notice(&self) -> &str {
        self.first(&["/systemMessage"])
    }

    #[track_caller]
    pub fn assert_silent(&self) {
        assert_eq!(self.0, json!({}));
    }

    /// Asserts the decision, and that its reason holds `words`.
    #[track_caller]
    pub fn assert(&self, decision: &str, words: &str) {
        assert!(
            self.decision() == decision && self.reason().contains(words),
            "expected {decision} with {words:?}, got {}",
            self.0
        );
    }
}
