//! A hook engine for coding agents.
//!
//! An [`Engine`] holds a config. Hand it an [`Event`], and it picks hooks by their `if` conditions,
//! runs them, and gives one [`Verdict`] with the [`Trace`] of how that came about.
//!
//! ```
//! use hookgate::{Engine, Event, Folders};
//!
//! let config = "hooks: [{type: rule, events: PreToolUse, if: 'Bash(git push:*)', decision: deny, message: Not today.}]";
//! let engine = Engine::builder(Folders::from_environment()).config_text("hooks.yaml", config).build();
//! assert_eq!(engine.problems(), []);
//!
//! let input = serde_json::json!({"command": "make && git -C app push"});
//! let outcome = engine.decide(&Event::before_tool("session-1", "/srv", "Bash", input));
//! assert!(outcome.verdict.is_denied());
//! assert_eq!(outcome.verdict.reason, "[rule-1] Not today.");
//! assert_eq!(outcome.trace.hooks[0].action, "git -C app push");
//! ```
//!
//! An agent that already speaks one of the five hook formats uses [`Event::parse`] and
//! [`Engine::answer`] instead. Loading a config never fails: what cannot be used refuses the calls
//! that it might have applied to, and [`Engine::problems`] says why.

mod audit;
#[doc(hidden)]
pub mod cli;
mod clip;
mod clock;
mod condition;
mod config;
mod digest;
mod engine;
mod event;
mod fact;
mod files;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod gateway;
mod git;
mod grade;
mod hook;
mod host;
mod json;
mod mask;
mod mistake;
mod outbox;
mod platform;
mod request;
mod scanner;
mod session;
mod setup;
mod shell;
mod text;
mod trace;
mod verdict;
mod worker;

pub use config::Problem;
pub use engine::{Builder, Engine, Outcome};
pub use event::{Event, EventError, EventKind};
pub use grade::Grade;
pub use host::Host;

pub use platform::Folders;
pub use trace::{HookOutcome, HookTrace, Trace};
pub use verdict::{Decision, Verdict};
pub use worker::Worker;
