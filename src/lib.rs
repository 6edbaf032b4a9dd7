//! A hook engine for coding agents.

mod audit;
#[doc(hidden)]
pub mod cli;
mod clip;
mod condition;
mod config;
mod engine;
mod event;
mod fact;
mod files;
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

pub use config::Problem;
pub use engine::{Builder, Engine, Outcome};
pub use event::{Event, EventError, EventKind};
pub use grade::Grade;
pub use host::Host;
pub use outbox::Worker;
pub use platform::Folders;
pub use trace::{HookOutcome, HookTrace, Trace};
pub use verdict::{Decision, Verdict};
