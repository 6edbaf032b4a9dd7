//! The whole process beside its peers.

use crate::bench::{Bench, bash, event};
use crate::race::{Runner, medians};
use crate::{chart, named, policy, server, table};
use anyhow::Result;
use serde_json::json;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

const ROUNDS: usize = 1000;

fn row(work: &str, time: f64, peer: &str, peers_time: f64, target: f64) {
    table::at_most(work, time, peer, peers_time, "ms", target);
}

pub fn rules(bench: &Bench) -> Result<()> {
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
    let mut released = fifty.clone();
    released.args[0] = named("HOOKGATE_STATIC")?;
    let rippy = bench.program(&[&named("RIPPY")?], "permissionDecision")?;
    let rules = (0..50).map(|index| format!("[[rules]]\naction = \"deny\"\npattern = \"{}\"\nmessage = \"Ask the platform team.\"\n", policy::command(index)));
    fs::write(
        rippy.home.join(".rippy/config.toml"),
        rules.collect::<String>(),
    )?;

    let [
        floor,
        passed,
        statically,
        large,
        denied,
        rival_passed,
        rival_denied,
    ] = medians(
        ROUNDS,
        [
            &empty,
            &fifty,
            &released,
            &many,
            &refused(&fifty),
            &rippy,
            &refused(&rippy),
        ],
    )?;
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
    row("50 hooks, no match", passed, "`/bin/true`", floor, 2.0);
    row(
        "The same, static build",
        statically,
        "`/bin/true`",
        floor,
        1.4,
    );
    row("500 hooks, no match", large, "50 hooks", passed, 1.3);
    table::memory("50 hooks, no match", fifty.megabytes()?, 6.0);
    if let Some(file) = std::env::var_os("CHART") {
        let bars = [
            ("/bin/true", floor),
            ("hookgate, static", statically),
            ("hookgate", passed),
            ("hookgate, 500 hooks", large),
            ("rippy", rival_passed),
        ];
        fs::write(
            file,
            chart::svg(
                "One call that matches none of 50 rules, whole process",
                &bars,
            ),
        )?;
    }
    Ok(())
}

pub fn requests(bench: &Bench) -> Result<()> {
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

pub fn commands(bench: &Bench) -> Result<()> {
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

pub fn large(bench: &Bench) -> Result<()> {
    let source = "    let greeting = format!(\"hello, {name}\"); // A line of source code.\n";
    let input = event(
        json!({"tool_name": "Write", "tool_input": {"file_path": "src/big.rs", "content": source.repeat(10_000_000 / source.len())}}),
    );
    let [hookgate, jq, count] = [
        bench.hookgate(&policy::yaml(50), "{}")?,
        bench.program(&[&"/usr/bin/jq", &".tool_name"], "Write")?,
        bench.program(&[&"/usr/bin/wc", &"-c"], "10")?,
    ]
    .map(|runner| runner.fed(input.clone()));
    let [time, jqs, floor] = medians(50, [&hookgate, &jq, &count])?;
    row("A 10 MB event that no hook wants", time, "`jq`", jqs, 0.1);
    println!(
        "| The same | {time:.2} ms | `wc -c` | {floor:.2} ms | {:.2} | |",
        time / floor
    );
    table::memory("The same", hookgate.megabytes()?, 30.0);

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

pub fn outbox(bench: &Bench) -> Result<()> {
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

pub fn tools(bench: &Bench) -> Result<()> {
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
