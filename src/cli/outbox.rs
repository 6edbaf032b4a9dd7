//! `hookgate outbox`: the queue of async requests.

use super::style::{BAD, BOLD, DIM, WARN, count};
use crate::clip::printable;
use crate::outbox::{Outbox, Queue, Shelf, Stored, Worker};
use crate::platform::Folders;
use anstream::{eprintln, println};
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

/// How many entries of each kind a list shows.
const SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate outbox                    what waits, and what is parked
  hookgate outbox flush --wait 1m    at the end of a CI job
  hookgate outbox retry              after fixing a token
  hookgate outbox drop audit         give up on the requests of the hook `audit`")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the requests that wait and those that are parked
    List {
        /// Print every entry, with what it would send, as one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Send what waits now, with this shell's variables; fails if anything is not delivered
    Flush {
        /// Keep trying a failing endpoint for this long
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration, default_value = "0s")]
        wait: Duration,
    },
    /// Send parked requests again, with this shell's variables
    Retry {
        /// Ids of entries or events, or names of hooks [default: all]
        which: Vec<String>,
        #[arg(long, hide = true, conflicts_with = "which")]
        all: bool,
    },
    /// Delete requests without sending them
    #[command(group = clap::ArgGroup::new("choice").required(true))]
    Drop {
        /// Ids of entries or events, or names of hooks
        #[arg(group = "choice")]
        which: Vec<String>,
        /// Every parked request
        #[arg(long, group = "choice")]
        parked: bool,
        /// Every request, waiting or parked
        #[arg(long, group = "choice")]
        all: bool,
    },
    /// Be a lane's background worker
    #[command(hide = true)]
    Work { lane: String, root: PathBuf },
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let outbox = Outbox::new(&Folders::from_environment(), Worker::CurrentProgram);
    let is_fine = match args.action.unwrap_or(Action::List { json: false }) {
        Action::List { json } => {
            let printed = if json {
                print_json(&outbox)
            } else {
                print_list(&outbox)
            };
            printed.is_ok()
                || printed.is_err_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        }
        Action::Flush { wait } => flush(&outbox, wait),
        Action::Retry { which, .. } => retry(&outbox, &which)?,
        Action::Drop { which, parked, .. } => {
            let mut dropped = 0;
            for shelf in [Shelf::Waiting, Shelf::Parked]
                .into_iter()
                .filter(|shelf| !parked || *shelf == Shelf::Parked)
            {
                dropped += outbox
                    .discard(shelf, |stored| is_chosen(stored, &which))
                    .map_err(anyhow::Error::msg)?;
            }
            anyhow::ensure!(
                dropped > 0 || which.is_empty(),
                "no request in the outbox matches `{}`",
                which.join(" ")
            );
            println!("Dropped {}.", count(dropped, "request"));
            true
        }
        Action::Work { lane, root } => {
            Outbox::at(root, Worker::CurrentProgram).work(&lane);
            true
        }
    };
    Ok(if is_fine {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn is_chosen(stored: &Stored, which: &[String]) -> bool {
    let names = |name: &String| {
        stored
            .entry
            .as_ref()
            .is_ok_and(|entry| [&entry.request.hook, &entry.request.event_id].contains(&name))
    };
    which.is_empty() || which.iter().any(|name| name == stored.id() || names(name))
}

fn retry(outbox: &Outbox, which: &[String]) -> anyhow::Result<bool> {
    let (mut found, mut is_fine) = (false, true);
    for stored in outbox
        .list(Shelf::Parked)
        .filter(|stored| is_chosen(stored, which))
    {
        found = true;
        let id = stored.id().to_owned();
        let result = match &stored.entry {
            Ok(entry) if entry.history.progress.in_doubt && !which.contains(&id) => Err(format!(
                "it may have gone through. If it has not, run `hookgate outbox retry {id}`"
            )),
            _ => outbox.retry(stored),
        };
        if let Err(why) = result {
            eprintln!("{WARN}{id} stays parked{WARN:#}: {}", printable(&why));
            is_fine = false;
        }
    }
    anyhow::ensure!(
        found || which.is_empty(),
        "no parked request matches `{}`",
        which.join(" ")
    );
    Ok(flush(outbox, Duration::ZERO) && is_fine)
}

fn flush(outbox: &Outbox, wait: Duration) -> bool {
    let flushed = outbox.flush(wait);
    for problem in flushed.problems.iter().take(SHOWN) {
        eprintln!("{BAD}not delivered{BAD:#}: {}", printable(problem));
    }
    let (waiting, parked) = (outbox.count(Shelf::Waiting), outbox.count(Shelf::Parked));
    println!(
        "Delivered {}. {waiting} waiting, {parked} parked.",
        count(flushed.delivered, "request")
    );
    outbox.resume();
    flushed.problems.is_empty() && parked == 0
}

fn state(shelf: Shelf) -> &'static str {
    if shelf == Shelf::Parked {
        "parked"
    } else {
        "waiting"
    }
}

fn print_list(outbox: &Outbox) -> std::io::Result<()> {
    let mut out = anstream::stdout().lock();
    let totals = [Shelf::Waiting, Shelf::Parked].map(|shelf| (shelf, outbox.count(shelf)));
    for (shelf, total) in totals.into_iter().filter(|(_, total)| *total > 0) {
        writeln!(
            out,
            "{BOLD}{} {}{BOLD:#}",
            count(total, "request"),
            state(shelf)
        )?;
        for stored in outbox.list(shelf).take(SHOWN) {
            let (summary, error) = match &stored.entry {
                Ok(entry) => {
                    let age =
                        humantime::format_duration(Duration::from_secs(entry.age().as_secs()));
                    let (request, attempts) = (
                        &entry.request,
                        count(entry.history.attempts as usize, "attempt"),
                    );
                    (
                        format!(
                            "[{}] to {}, {age} old, {attempts}",
                            request.hook,
                            request.target.label()
                        ),
                        entry.history.error.as_ref(),
                    )
                }
                Err(why) => (why.clone(), None),
            };
            writeln!(out, "  {}  {}", stored.id(), printable(&summary))?;
            if let Some(error) = error {
                writeln!(out, "                {DIM}{}{DIM:#}", printable(error))?;
            }
        }
        if total > SHOWN {
            writeln!(
                out,
                "  and {} more, which `hookgate outbox list --json` shows",
                total - SHOWN
            )?;
        }
    }
    match totals {
        [(_, 0), (_, 0)] => writeln!(out, "The outbox is empty."),
        [_, (_, 0)] => writeln!(out, "\n`hookgate outbox flush` tries them now."),
        _ => writeln!(
            out,
            "\n`hookgate outbox retry` sends parked requests again, and `hookgate outbox drop ID` deletes one."
        ),
    }
}

fn print_json(outbox: &Outbox) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    outbox
        .list(Shelf::Waiting)
        .chain(outbox.list(Shelf::Parked))
        .try_for_each(|stored| writeln!(out, "{}", describe(&stored)))
}

fn describe(stored: &Stored) -> Value {
    match &stored.entry {
        Ok(entry) => json!({
            "id": stored.id(),
            "state": state(stored.shelf),
            "hook": entry.request.hook,
            "event_id": entry.request.event_id,
            "to": entry.request.target.label(),
            "queued_at": humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(entry.queued_at)).to_string(),
            "attempts": entry.history.attempts,
            "error": entry.history.error,
            "request": entry.request.preview(),
        }),
        Err(why) => json!({"id": stored.id(), "state": state(stored.shelf), "error": why}),
    }
}
