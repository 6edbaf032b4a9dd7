//! What an imported hook does: its command or its request.

use super::handler::Handler;
use super::{Fields, one_or_many};
use crate::host::Host;
use crate::setup::quote::Shell;
use crate::text::plain;
use regex::{Captures, Regex};
use serde_json::Value;
use std::path::Path;
use std::sync::LazyLock;

/// `$NAME` and `${NAME}`.
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))").expect("it is valid"));

const PLUGIN_ROOTS: [&str; 4] = [
    "CLAUDE_PLUGIN_ROOT",
    "COPILOT_PLUGIN_ROOT",
    "PLUGIN_ROOT",
    "extensionPath",
];

/// `text` with each variable for which `replace` has something replaced.
fn with_variables(text: &str, mut replace: impl FnMut(&str) -> Option<String>) -> String {
    let replaced = VARIABLE.replace_all(text, |found: &Captures| {
        let name = found
            .get(1)
            .or(found.get(2))
            .map_or("", |name| name.as_str());
        replace(name).unwrap_or_else(|| found[0].to_owned())
    });
    replaced.into_owned()
}

impl Handler {
    pub(super) fn command(&mut self, plugin: &Path) -> Result<(), String> {
        let (line, shell) = self.line_for_this_system().ok_or("it has no command")?;
        let plugin = plugin.to_string_lossy();
        let mut env = Fields::new();
        let mut uses_data = false;
        // The variable is set as well, for the plugin's scripts and for a path that needs quoting.
        let mut fill = |text: &str, is_code: bool| {
            let text = text
                .replace("${/}", "/")
                .replace("${pathSeparator}", "/")
                .replace("${workspacePath}", "${GEMINI_PROJECT_DIR}");
            with_variables(&text, |name| {
                uses_data |= name.ends_with("PLUGIN_DATA");
                PLUGIN_ROOTS
                    .contains(&name)
                    .then(|| env.insert(name.into(), plugin.replace("${", "$${").into()))?;
                (!is_code || Shell::Posix.call(&plugin) == plugin).then(|| plugin.to_string())
            })
        };
        match self.take("args") {
            Some(arguments) => {
                let mut words = vec![fill(&line, false).replace("${CLAUDE_PROJECT_DIR}", ".")];
                for argument in one_or_many(&arguments) {
                    // In a shell's script, the shell fills it in.
                    let is_script = words.last().is_some_and(|option| option == "-c");
                    let word = fill(&plain(argument), false);
                    words.push(if is_script {
                        word
                    } else {
                        word.replace("${CLAUDE_PROJECT_DIR}", "{{ project_dir }}")
                    });
                }
                self.set("args", words);
            }
            None => {
                self.set("command", fill(&line, true));
                self.set("shell", shell);
            }
        }
        let folder = self.take("cwd").map(|folder| fill(&plain(&folder), false));
        let given = self.pairs("env", |text| {
            with_variables(&fill(text, false), |name| Some(format!("${{{name}:-}}")))
        });
        if let Some(folder) = folder.filter(|folder| !matches!(&**folder, "" | "." | "./")) {
            self.start_in(&folder)?;
        }
        if !env.is_empty() {
            self.note(format!("the plugin's folder is taken to be {plugin}"));
        }
        if uses_data {
            self.note("only the agent knows the plugin's data folder: set its variable in `env`");
        }
        env.extend(given);
        self.set("env", (!env.is_empty()).then_some(env));
        Ok(())
    }

    /// The command line and its shell. A hook may have one for each kind of system.
    fn line_for_this_system(&mut self) -> Option<(String, Option<String>)> {
        let on_windows = Shell::of_this_system() == Shell::PowerShell;
        let usual = match self.host {
            Host::Claude => None,
            _ => Some(if on_windows { "powershell" } else { "bash" }),
        };
        let mut keys = [
            ("bash", Some("bash")),
            ("command", usual),
            ("exec", None),
            ("commandWindows", Some("powershell")),
            ("powershell", Some("powershell")),
        ];
        if on_windows {
            keys.reverse();
        }
        let lines: Vec<_> = keys
            .into_iter()
            .filter_map(|(key, shell)| Some((key, self.take(key)?, shell)))
            .collect();
        let ((_, line, shell), others) = lines.split_first()?;
        for (key, ..) in others {
            self.note(format!("`{key}` is for another system, and is left out"));
        }
        let named = self.take("shell").map(|shell| plain(&shell));
        Some((
            line.as_str()?.to_owned(),
            named.or(shell.map(str::to_owned)),
        ))
    }

    fn start_in(&mut self, folder: &str) -> Result<(), String> {
        let line = self
            .hook
            .get("command")
            .map(plain)
            .ok_or("a hook with `args` cannot have a `cwd`")?;
        let change = if self.hook["shell"] == "powershell" {
            format!(
                "Set-Location -ErrorAction Stop -LiteralPath {}",
                Shell::PowerShell.quote(folder)
            )
        } else {
            format!("cd {} || exit 1", Shell::Posix.call(folder))
        };
        self.set("command", format!("{change}; {line}"));
        Ok(())
    }

    pub(super) fn http(&mut self) {
        let allowed = self.take("allowedEnvVars").unwrap_or_default();
        // Qwen Code fills in every variable, whatever the list says.
        let is_open = self.host == Host::Qwen;
        let mut withheld = Vec::new();
        let mut fill = |text: &str| {
            with_variables(text, |name| {
                if is_open || one_or_many(&allowed).contains(&name.into()) {
                    return Some(format!("${{ENV:{name}}}"));
                }
                withheld.push(name.to_owned());
                Some(String::new())
            })
        };
        let url = self.take("url").map(|url| plain(&url));
        self.set(
            "url",
            url.map(|url| {
                if is_open {
                    fill(&url)
                } else {
                    url.replace("${", "$${")
                }
            }),
        );
        let headers = self.pairs("headers", fill);
        self.set("headers", (!headers.is_empty()).then_some(headers));
        for name in withheld {
            self.note(format!("{name} is not in `allowedEnvVars`, so it was sent empty, and still is; write ${{ENV:{name}}} to send it"));
        }
        if let Some(method) = self.take("method").filter(|method| method != "POST") {
            self.note(format!("the agents ignore `method`, so this still sends POST; add `method: {}` if it was meant", plain(&method)));
        }
        self.note("a 403 or `\"approved\": false` now refuses, and other replies reach the model; `response: ignore` reads only the status");
    }

    fn pairs(&mut self, key: &str, mut convert: impl FnMut(&str) -> String) -> Fields {
        match self.take(key) {
            Some(Value::Object(pairs)) => pairs
                .into_iter()
                .map(|(name, value)| (name, convert(&plain(&value)).into()))
                .collect(),
            Some(_) => {
                self.note(format!(
                    "`{key}` is not a map of names to values, and is left out"
                ));
                Fields::new()
            }
            None => Fields::new(),
        }
    }
}
