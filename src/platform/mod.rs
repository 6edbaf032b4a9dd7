//! Everything that differs between operating systems.

mod folders;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use folders::Folders;
pub(crate) use system::*;

pub(crate) fn user_name() -> Option<String> {
    ["USER", "LOGNAME", "USERNAME"]
        .iter()
        .find_map(|name| std::env::var(name).ok())
        .or_else(account_name)
}

/// One of a child process's outputs.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Out,
    Err,
}
