//! The `hookgate` program. It is started for every tool call, so on Linux it loads and sets up
//! as little as it can; `build.rs` has the rest of that.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

use std::process::ExitCode;

fn main() -> ExitCode {
    hookgate::cli::main()
}

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[path = "platform/quick_start.rs"]
mod quick_start;
