//! The `hookgate` program: one file for each command.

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
