//! The agents that hand us events. Their dialects end here: the rest of the engine sees only
//! [`Event`](crate::Event) and [`Verdict`](crate::Verdict).

mod table;

use serde::{Deserialize, Serialize};
pub(crate) use table::{Can, Support};

/// A coding agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Host {
    /// Qwen Code
    Qwen,
    /// Claude Code
    Claude,
    /// Gemini CLI
    Gemini,
    /// Codex
    Codex,
    /// Copilot CLI
    Copilot,
}

impl Host {
    /// Every supported agent.
    pub const ALL: &[Self] = &[
        Self::Qwen,
        Self::Claude,
        Self::Gemini,
        Self::Codex,
        Self::Copilot,
    ];

    /// The name that `--host`, the `Host` fact and the `host` field use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Qwen => "qwen",
            Self::Claude => "claude",
            Self::Gemini => "gemini",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
        }
    }

    /// The product's name.
    pub fn title(self) -> &'static str {
        match self {
            Self::Qwen => "Qwen Code",
            Self::Claude => "Claude Code",
            Self::Gemini => "Gemini CLI",
            Self::Codex => "Codex",
            Self::Copilot => "Copilot CLI",
        }
    }

    /// The host with this [`name`](Self::name), in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|host| host.name().eq_ignore_ascii_case(name))
    }
}
