//! The entries that make an agent call `hookgate run`.

use super::Scope;
use super::quote::Shell;
use crate::event::{EventKind, EventSet};
use crate::host::{Can, Host, Support};
use serde_json::{Value, json};

/// How long an agent waits for us, in seconds, where it allows that much.
const HOST_TIMEOUT: u64 = 600;
pub(super) const DEADLINE: u64 = HOST_TIMEOUT - 10;

const CANNOT_RUN: &str =
    "Refused because hookgate could not run. Install it again, then run: hookgate doctor";

/// The keys under which the agents keep a hook's command line.
pub(super) const COMMAND_KEYS: [&str; 5] =
    ["command", "bash", "exec", "powershell", "commandWindows"];

/// One hook in an agent's settings.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    /// The agent's name for the event.
    pub event: String,
    pub handler: Value,
}

impl Entry {
    pub fn kind(&self) -> Option<EventKind> {
        EventKind::from_name(&self.event)
    }

    pub fn is_for_project(&self) -> bool {
        command_line(&self.handler).is_some_and(|line| line.contains(" --scope project"))
    }
}

/// All that decides what the entries say.
#[derive(Clone, Copy)]
pub(super) struct Recipe<'a> {
    pub host: Host,
    pub scope: Scope,
    pub program: &'a str,
    /// The shell of the system that the entries are written on.
    pub shell: Shell,
}

/// What a command line does when the program is missing or dies.
enum Fallback {
    /// The agent does the right thing with a failure by itself.
    None,
    /// Exit 2 with a reason.
    Refuse,
    /// Print a refusal.
    RefuseInJson,
    /// Exit 1.
    Warn,
}

impl Recipe<'_> {
    /// An entry for each of the host's events; for the on-demand ones, only if `wanted`.
    pub fn entries(self, wanted: EventSet) -> Vec<Entry> {
        let mut rows: Vec<_> = self.host.events().iter().collect();
        rows.retain(|row| !row.can(Can::OnDemand) || wanted.contains(row.event));
        rows.dedup_by_key(|row| row.native());
        rows.into_iter()
            .map(|row| Entry {
                event: row.native().to_owned(),
                handler: self.handler(row),
            })
            .collect()
    }

    fn handler(self, row: &Support) -> Value {
        let (timeout, _) = self.seconds(row.event);
        let line = |shell| Value::from(self.line(row, shell));
        let on_windows = self.shell == Shell::PowerShell;
        let mut handler = json!({ "type": "command" });
        match self.host {
            Host::Copilot => {
                for (key, shell) in [("bash", Shell::Posix), ("powershell", Shell::PowerShell)] {
                    if shell == self.shell || self.scope == Scope::Project {
                        handler[key] = line(shell);
                    }
                }
                handler["timeoutSec"] = timeout.into();
            }
            Host::Qwen | Host::Gemini => {
                handler["name"] = "hookgate".into();
                handler["command"] = line(self.shell);
                let unit = if self.host == Host::Gemini { 1000 } else { 1 };
                handler["timeout"] = (timeout * unit).into();
                if self.host == Host::Qwen && on_windows {
                    handler["shell"] = "powershell".into();
                }
            }
            Host::Claude | Host::Codex => {
                // On Windows, Claude Code's shell depends on what is installed, and `args` needs
                // none. Copilot CLI, which also reads a project's file, would drop them.
                if self.host == Host::Claude && on_windows && self.scope != Scope::Project {
                    handler["command"] = self.program.into();
                    handler["args"] = self.arguments(row).split(' ').collect();
                } else if self.host == Host::Claude {
                    handler["command"] = line(Shell::Posix);
                } else {
                    handler["command"] = line(self.shell);
                }
                handler["timeout"] = timeout.into();
                if row.event.is_gate() {
                    handler["onFailure"] = "block".into();
                }
            }
        }
        handler
    }

    /// The agent's timeout and our shorter deadline. An agent lets the call through at its timeout.
    fn seconds(self, event: EventKind) -> (u64, u64) {
        match (self.host, event) {
            (Host::Codex, EventKind::SessionEnd | EventKind::Interrupt) => (3, 2),
            (Host::Qwen, EventKind::PostToolBatch) => (15, 13),
            (_, EventKind::SessionEnd) => (60, 55),
            _ => (HOST_TIMEOUT, DEADLINE),
        }
    }

    fn arguments(self, row: &Support) -> String {
        let scope = match self.scope {
            Scope::User => String::new(),
            // The same line as the user's, so that the agent runs it once.
            Scope::System if self.host.merges_equal_hooks() => String::new(),
            other => format!(" --scope {other}"),
        };
        format!(
            "run --host {} --event {} --deadline {}s{scope}",
            self.host.name(),
            row.native(),
            self.seconds(row.event).1
        )
    }

    fn fallback(self, event: EventKind) -> Fallback {
        match (self.host, event) {
            (Host::Qwen | Host::Gemini, _) if event.is_gate() => Fallback::Refuse,
            // It takes a shell's 127 for a refusal, and a refused Stop would repeat for ever.
            (Host::Gemini, _) => Fallback::Warn,
            (Host::Copilot, EventKind::UserPromptSubmit) => Fallback::RefuseInJson,
            _ => Fallback::None,
        }
    }

    fn line(self, row: &Support, shell: Shell) -> String {
        let call = format!("{} {}", shell.call(self.program), self.arguments(row));
        let reason = shell.quote(CANNOT_RUN);
        let otherwise = match (self.fallback(row.event), shell) {
            (Fallback::None, _) => return call,
            (Fallback::Warn, _) => "exit 1".to_owned(),
            (Fallback::Refuse, Shell::Posix) => format!("{{ echo {reason} >&2; exit 2; }}"),
            (Fallback::Refuse, Shell::PowerShell) => {
                format!("[Console]::Error.WriteLine({reason}); exit 2")
            }
            (Fallback::RefuseInJson, _) => {
                let refusal = json!({ "decision": "block", "reason": CANNOT_RUN });
                format!("echo {}", shell.quote(&refusal.to_string()))
            }
        };
        match shell {
            Shell::Posix => format!("{call} || {otherwise}"),
            Shell::PowerShell => {
                format!("try {{ {call}; if (-not $?) {{ throw }} }} catch {{ {otherwise} }}")
            }
        }
    }
}

/// A handler's command line, with its `args`.
pub(super) fn command_line(handler: &Value) -> Option<String> {
    let command = COMMAND_KEYS.iter().find_map(|key| handler[key].as_str())?;
    let arguments = handler["args"].as_array().into_iter().flatten();
    let words = std::iter::once(command).chain(arguments.filter_map(Value::as_str));
    Some(words.collect::<Vec<_>>().join(" "))
}

/// Whether a handler is one that `install` wrote, with any program, or a plain `hookgate run`.
/// One that names a config of its own is the user's.
pub(super) fn is_ours(handler: &Value) -> bool {
    let Some(line) = command_line(handler).filter(|line| !line.contains(" --config")) else {
        return false;
    };
    let is_installed =
        |host: &Host| line.contains(&format!(" run --host {} --event ", host.name()));
    let is_plain = matches!(
        shlex::split(&line).as_deref(),
        Some([program, run, ..]) if run == "run"
            && std::path::Path::new(program).file_stem().is_some_and(|name| name == "hookgate")
    );
    is_plain || Host::ALL.iter().any(is_installed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gates_on_windows() {
        let lines = Host::ALL.iter().map(|&host| {
            let recipe = Recipe {
                host,
                scope: Scope::User,
                program: r"C:\Program Files\hookgate.exe",
                shell: Shell::PowerShell,
            };
            let entries = recipe.entries(EventSet::default());
            assert!(entries.iter().all(|entry| is_ours(&entry.handler)));
            entries[0].handler.to_string()
        });
        insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
    }

    #[test]
    fn other_hooks_are_not_ours() {
        for (command, ours) in [
            ("hookgate run", true),
            ("'/opt/my tools/hookgate' run --host qwen", true),
            ("hookgate run --config team.yaml", false),
            ("hookgate check", false),
            ("./hookgate-audit.sh run", false),
            ("echo hookgate run", false),
        ] {
            assert_eq!(is_ours(&json!({ "command": command })), ours, "{command}");
        }
    }
}
