//! The real program, run as an agent or a user would.

#[path = "../common/mod.rs"]
mod common;

mod doctor;
mod import;
mod install;
