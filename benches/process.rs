//! Whole-process times beside their peers, as a Markdown table. `benches/run` installs the programs
//! and names them in HOOKGATE, HOOKGATE_STATIC and RIPPY. An argument picks groups by name.

#[path = "support/policy.rs"]
mod policy;
#[path = "support/race.rs"]
mod race;
#[path = "support/server.rs"]
mod server;

use anyhow::Result;
use race::{Runner, medians};
use serde_json::{Value, json};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

const ROUNDS: usize = 1000;
const UNWANTED: [&str; 5] = [
    "ls -la src",
    "git status --short",
    "cd app && npm test 2>&1 | tail -20",
    "grep -rn TODO src --include='*.rs' | head",
    "cargo build --release && ./target/release/app --help > help.txt",
];

struct Bench {
    root: tempfile::TempDir,
    hookgate: OsString,
}

fn event(fields: Value) -> String {
    let mut event = json!({"session_id": "bench", "hook_event_name": "PreToolUse", "permission_mode": "default", "tool_use_id": "call-1"});
    fields
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(name, value)| event[name] = value.clone());
    event.to_string()
}

fn bash(line: &str) -> String {
    event(json!({"tool_name": "Bash", "tool_input": {"command": line}}))
}

fn row(work: &str, time: f64, peer: &str, peers_time: f64, target: f64) {
    let ratio = time / peers_time;
    let verdict = if ratio <= target { "met" } else { "**missed**" };
    println!(
        "| {work} | {time:.2} ms | {peer} | {peers_time:.2} ms | {ratio:.2} | {target}, {verdict} |"
    );
}

fn main() -> Result<()> {
    let hookgate =
        std::env::var_os("HOOKGATE").unwrap_or_else(|| env!("CARGO_BIN_EXE_hookgate").into());
    let bench = Bench {
        root: tempfile::tempdir()?,
        hookgate,
    };
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    println!("| Work | hookgate | Beside | Its time | Ratio | Target |\n|---|---|---|---|---|---|");
    type Group = fn(&Bench) -> Result<()>;
    let groups: [(&str, Group); 6] = [
        ("rules", rules),
        ("requests", requests),
        ("commands", commands),
        ("large", large),
        ("outbox", outbox),
        ("tools", tools),
    ];
    groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
        .try_for_each(|(_, group)| group(&bench))
}

impl Bench {
    /// A program in a new home folder, on the calls that no rule wants.
    fn program(&self, args: &[&dyn AsRef<OsStr>], expected: &'static str) -> Result<Runner> {
        let home = tempfile::tempdir_in(&self.root)?.keep();
        for folder in [
            "project/.git",
            "project/src",
            "project/app",
            ".config/hookgate",
            ".rippy",
        ] {
            fs::create_dir_all(home.join(folder))?;
        }
        let args = args
            .iter()
            .map(|argument| argument.as_ref().to_owned())
            .collect();
        Ok(Runner {
            args,
            home,
            inputs: UNWANTED.map(bash).into(),
            expected,
            ..Runner::default()
        })
    }

    /// As `install` registers it.
    fn hookgate(&self, config: &str, expected: &'static str) -> Result<Runner> {
        let runner = self.program(
            &[
                &self.hookgate,
                &"run",
                &"--host",
                &"claude",
                &"--event",
                &"PreToolUse",
                &"--deadline",
                &"590s",
            ],
            expected,
        )?;
        fs::write(runner.home.join(".config/hookgate/hooks.yaml"), config)?;
        Ok(runner)
    }

    fn with_hooks(&self, count: usize, settings: &str, expected: &'static str) -> Result<Runner> {
        self.hookgate(
            &format!(
                "hooks:\n{}",
                format!("  - {{events: PreToolUse, {settings}}}\n").repeat(count)
            ),
            expected,
        )
    }

    /// Another command in the same home folder.
    fn beside(&self, runner: &Runner, line: &str, expected: &'static str) -> Runner {
        let args = std::iter::once(self.hookgate.clone())
            .chain(line.split(' ').map(OsString::from))
            .collect();
        Runner {
            args,
            expected,
            ..runner.clone()
        }
    }
}

fn rules(bench: &Bench) -> Result<()> {
    let refused = |runner: &Runner| Runner {
        inputs: vec![bash("git push --force origin topic")],
        expected: "deny",
        ..runner.clone()
    };
    let (empty, fifty, many) = (
        bench.program(&[&"/bin/true"], "")?,
        bench.hookgate(&policy::yaml(50), "{}")?,
        bench.hookgate(&policy::yaml(500), "{}")?,
    );
    let [floor, small, large] = medians(ROUNDS, [&empty, &fifty, &many])?;
    row("50 hooks, no match", small, "`/bin/true`", floor, 2.0);
    row("500 hooks, no match", large, "50 hooks", small, 1.3);
    if let Some(program) = std::env::var_os("HOOKGATE_STATIC") {
        let mut released = fifty.clone();
        released.args[0] = program;
        let [floor, time] = medians(ROUNDS, [&empty, &released])?;
        row(
            "50 hooks, no match, static build",
            time,
            "`/bin/true`",
            floor,
            1.4,
        );
    }
    if let Some(program) = std::env::var_os("RIPPY") {
        let rippy = bench.program(&[&program], "permissionDecision")?;
        let rules = (0..50).map(|index| format!("[[rules]]\naction = \"deny\"\npattern = \"{}\"\nmessage = \"Ask the platform team.\"\n", policy::command(index)));
        fs::write(
            rippy.home.join(".rippy/config.toml"),
            rules.collect::<String>(),
        )?;
        let [passed, rival_passed, denied, rival_denied] =
            medians(ROUNDS, [&fifty, &rippy, &refused(&fifty), &refused(&rippy)])?;
        row(
            "50 hooks, no match",
            passed,
            "rippy, 50 rules",
            rival_passed,
            0.4,
        );
        row(
            "50 hooks, denied by a rule",
            denied,
            "rippy, 50 rules",
            rival_denied,
            0.4,
        );
    }
    println!(
        "| 50 hooks, no match: memory | {:.1} MB | | | | 6 MB |",
        fifty.megabytes()?
    );
    Ok(())
}

fn requests(bench: &Bench) -> Result<()> {
    for (work, uses_tls) in [
        ("One HTTP gate", false),
        ("One HTTPS gate, system roots", true),
    ] {
        let (url, authority) = server::start(uses_tls)?;
        let mut gate = bench.with_hooks(1, &format!("type: http, url: '{url}'"), "{}")?;
        let mut curl = bench.program(
            &[
                &"/usr/bin/curl",
                &"-sS",
                &"-H",
                &"Content-Type: application/json",
                &"--data-binary",
                &"@-",
                &url,
            ],
            "approved",
        )?;
        let roots = bench.root.path().join("roots.pem");
        fs::write(
            &roots,
            fs::read_to_string("/etc/ssl/certs/ca-certificates.crt")? + &authority,
        )?;
        gate.env.push(("SSL_CERT_FILE", roots.clone()));
        curl.env.push(("CURL_CA_BUNDLE", roots));
        let [time, curls] = medians(200, [&gate, &curl])?;
        row(work, time, "`curl`", curls, 0.4);
    }
    Ok(())
}

fn commands(bench: &Bench) -> Result<()> {
    let [time, shells] = medians(
        ROUNDS,
        [
            &bench.with_hooks(1, "type: command, command: 'true'", "{}")?,
            &bench.program(&[&"/bin/sh", &"-c", &"true"], "")?,
        ],
    )?;
    row("One command hook", time, "`sh -c`", shells, 2.5);
    let sleepers = |count| bench.with_hooks(count, "type: command, command: 'sleep 0.1'", "{}");
    let [ten, one] = medians(30, [&sleepers(10)?, &sleepers(1)?])?;
    row("Ten gates of 100 ms", ten, "one of them", one, 1.15);
    Ok(())
}

fn large(bench: &Bench) -> Result<()> {
    let source = "    let greeting = format!(\"hello, {name}\"); // A line of source code.\n";
    let inputs = vec![event(
        json!({"tool_name": "Write", "tool_input": {"file_path": "src/big.rs", "content": source.repeat(10_000_000 / source.len())}}),
    )];
    let hookgate = Runner {
        inputs: inputs.clone(),
        ..bench.hookgate(&policy::yaml(50), "{}")?
    };
    let [time, jqs] = medians(
        30,
        [
            &hookgate,
            &Runner {
                inputs,
                ..bench.program(&[&"/usr/bin/jq", &".tool_name"], "Write")?
            },
        ],
    )?;
    row("A 10 MB event that no hook wants", time, "`jq`", jqs, 0.1);
    println!(
        "| A 10 MB event: memory | {:.1} MB | | | | 30 MB |",
        hookgate.megabytes()?
    );

    let with_transcript = |megabytes: usize| -> Result<Runner> {
        let runner = bench.with_hooks(
            1,
            "type: rule, if: ContextTokens > 150k, context: full",
            "full",
        )?;
        let path = runner.home.join("transcript.jsonl");
        write_transcript(&path, megabytes)?;
        Ok(Runner {
            inputs: vec![event(
                json!({"tool_name": "Read", "tool_input": {"file_path": "a"}, "transcript_path": path}),
            )],
            ..runner
        })
    };
    let [huge, small] = medians(ROUNDS, [&with_transcript(500)?, &with_transcript(0)?])?;
    row(
        "`ContextTokens`, 500 MB transcript",
        huge,
        "a 1 KB one",
        small,
        1.2,
    );
    Ok(())
}

fn write_transcript(path: &Path, megabytes: usize) -> Result<()> {
    let record = json!({"type": "assistant", "message": {"content": "x".repeat(900), "usage": {"input_tokens": 160_000}}}).to_string() + "\n";
    let mut file = std::io::BufWriter::new(fs::File::create(path)?);
    (0..=megabytes * 1000).try_for_each(|_| file.write_all(record.as_bytes()))?;
    Ok(file.into_inner()?.sync_all()?)
}

/// A runner that queues its event for an endpoint which never answers, with this many waiting already.
fn with_backlog(bench: &Bench, waiting: usize, silent: &std::net::TcpListener) -> Result<Runner> {
    let runner = bench.with_hooks(
        1,
        &format!(
            "type: http, async: true, timeout: 2m, url: 'http://{}/'",
            silent.local_addr()?
        ),
        "{}",
    )?;
    (0..waiting).try_for_each(|round| runner.run(round).map(drop))?;
    Ok(runner)
}

fn outbox(bench: &Bench) -> Result<()> {
    let silent = std::net::TcpListener::bind("127.0.0.1:0")?;
    let (unwanted, few, full) = (
        bench.hookgate(&policy::yaml(50), "{}")?,
        with_backlog(bench, 0, &silent)?,
        with_backlog(bench, 10_000, &silent)?,
    );
    let [floor, short, long] = medians(200, [&unwanted, &few, &full])?;
    row("Queueing an event", short, "no match", floor, 2.0);
    row("Queueing with 10,000 waiting", long, "no match", floor, 2.0);
    let [list] = medians(5, [&bench.beside(&full, "outbox list", "")])?;
    println!("| `outbox list`, 10,000 entries | {list:.0} ms | | | | |");
    [few, full].iter().try_for_each(|runner| {
        bench
            .beside(runner, "outbox drop --all", "")
            .run(0)
            .map(drop)
    })
}

fn tools(bench: &Bench) -> Result<()> {
    let (fifty, thousand) = (
        bench.hookgate(&policy::yaml(50), "{}")?,
        bench.hookgate(&policy::yaml(1000), "{}")?,
    );
    fifty.run(0)?;
    let trace: PathBuf = fifty.home.join(".local/state/hookgate/trace");
    let record = fs::read_to_string(trace.join("events.jsonl"))?;
    for file in ["events.jsonl", "events.1.jsonl"] {
        fs::write(
            trace.join(file),
            file.to_owned() + "\n" + &record.repeat((4 << 20) / record.len()),
        )?;
    }
    for (work, runner) in [
        (
            "`log`, full trace",
            bench.beside(&fifty, "log", "PreToolUse"),
        ),
        (
            "`log --stats`, full trace",
            bench.beside(&fifty, "log --stats", "rule-49"),
        ),
        (
            "`log --json`, full trace",
            bench.beside(&fifty, "log --json", "PreToolUse"),
        ),
        ("`check`, 50 hooks", bench.beside(&fifty, "check", "ok")),
        (
            "`check`, 1,000 hooks",
            bench.beside(&thousand, "check", "ok"),
        ),
        (
            "`explain`, 1,000 hooks",
            bench.beside(&thousand, "explain --bash ls", "rule-999"),
        ),
    ] {
        println!("| {work} | {:.1} ms | | | | |", medians(5, [&runner])?[0]);
    }
    Ok(())
}
