//! The `hookgate` program: one file for each command.

mod outbox;
mod style;

use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

/// A hook engine for coding agents: conditional rules, commands and native HTTP requests.
#[derive(Parser)]
#[command(name = "hookgate", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show, send or delete the queued async requests
    Outbox(outbox::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that this process's arguments name.
pub fn main() -> ExitCode {
    dispatch(Cli::parse().command).unwrap_or_else(|error| {
        anstream::eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Outbox(args) => outbox::run(args),
        Command::Completions { shell } => {
            clap_complete::generate(
                shell,
                &mut Cli::command(),
                "hookgate",
                &mut std::io::stdout(),
            );
            Ok(ExitCode::SUCCESS)
        }
    }
}
