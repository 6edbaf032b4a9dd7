//! Everything that differs between operating systems.

mod folders;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use folders::Folders;
pub(crate) use system::*;

/// One of a child process's outputs.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Out,
    Err,
}
