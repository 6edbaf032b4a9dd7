//! What the tests of the real program share.
#![allow(
    dead_code,
    unused_imports,
    reason = "each test binary uses a part of it"
)]

mod sandbox;
mod server;

pub use sandbox::{Answer, Finished, Sandbox, finish};
pub use server::{Received, Reply, Server};
use std::time::{Duration, Instant};

/// Waits for something that happens in the background.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The fenced blocks of a Markdown page that are in `language`.
pub fn code_blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(language))
        .collect()
}
