//! A hook engine for coding agents.

mod clip;
mod event;
mod fact;
mod files;
mod grade;
mod host;
mod mask;
mod mistake;
mod outbox;
mod platform;
mod request;
mod scanner;
mod setup;
mod text;

pub use event::EventKind;
pub use grade::Grade;
pub use host::Host;
pub use platform::Folders;
