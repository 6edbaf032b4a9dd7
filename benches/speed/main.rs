//! The tables of docs/performance.md. `benches/run` installs the programs and names them in
//! HOOKGATE, HOOKGATE_STATIC, RIPPY and OPA. Arguments pick groups by name.

mod bench;
mod chart;
mod gateway;
mod growth;
mod library;
mod policy;
mod process;
mod race;
mod server;
mod table;

use anyhow::{Context, Result};
use bench::Bench;
use std::ffi::OsString;

type Group = fn(&Bench) -> Result<()>;

const GROUPS: [(&str, Group); 10] = [
    ("rules", process::rules),
    ("requests", process::requests),
    ("commands", process::commands),
    ("large", process::large),
    ("library", library::library),
    ("outbox", process::outbox),
    ("tools", process::tools),
    ("gateway", gateway::gateway),
    ("growth", growth::growth),
    ("refusals", growth::refusals),
];

fn named(variable: &str) -> Result<OsString> {
    std::env::var_os(variable).with_context(|| format!("set {variable}, or use benches/run"))
}

fn main() -> Result<()> {
    let bench = Bench {
        root: tempfile::tempdir()?,
        hookgate: named("HOOKGATE")?,
    };
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    table::head(&[
        "Work",
        "hookgate",
        "Beside",
        "Its figure",
        "Ratio",
        "Target",
    ]);
    GROUPS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
        .try_for_each(|(_, group)| group(&bench))
}
