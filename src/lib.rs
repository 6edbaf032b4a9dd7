//! A hook engine for coding agents.

#[doc(hidden)]
pub mod cli;
mod clip;
mod condition;
mod event;
mod fact;
mod files;
mod grade;
mod host;
mod json;
mod mask;
mod mistake;
mod outbox;
mod platform;
mod request;
mod scanner;
mod setup;
mod shell;
mod text;
mod verdict;

pub use event::{Event, EventError, EventKind};
pub use grade::Grade;
pub use host::Host;
pub use outbox::Worker;
pub use platform::Folders;
pub use verdict::{Decision, Verdict};
