//! The real program, run as an agent or a user would.

#[path = "../common/mod.rs"]
mod common;

mod commands;
mod conditions;
mod config;
mod doctor;
mod faults;
mod import;
mod install;
mod makeup;
mod order;
mod replies;
mod state;
mod trust;
