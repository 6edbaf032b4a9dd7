//! How time and memory grow below the limits, and how soon a refusal comes past them.

use crate::bench::{Bench, bash, event};
use crate::race::{Runner, medians};
use crate::{policy, table};
use anyhow::Result;
use serde_json::json;

const MB: usize = 1_000_000;

fn write_event(bytes: usize) -> String {
    let content = "let a = \"b\";\n".repeat(bytes / 16);
    event(json!({"tool_name": "Write", "tool_input": {"file_path": "a.rs", "content": content}}))
}

pub fn growth(bench: &Bench) -> Result<()> {
    table::head(&[
        "Input",
        "Time",
        "At ten times the size",
        "Memory",
        "At ten times the size",
    ]);
    let rules = |expected| bench.hookgate(&policy::yaml(50), expected);
    type Sized<'a> = &'a dyn Fn(usize) -> Result<Runner>;
    let inputs: [(&str, Sized); 6] = [
        ("An event of 5 MB that a command reads", &|times| {
            Ok(bench
                .with_hooks(1, "type: command, command: 'cat >/dev/null'", "{}")?
                .fed(write_event(5 * MB * times)))
        }),
        ("A shell line of 100 KB", &|times| {
            Ok(rules("deny")?.fed(bash(
                &("cat a | grep \"$b\" > c && ".repeat(4000 * times) + "rm -rf x"),
            )))
        }),
        ("A patch of 1,000 files", &|times| {
            let files =
                (0..1000 * times).map(|number| format!("*** Add File: src/{number}.rs\n+a\n"));
            let patch = format!(
                "*** Begin Patch\n{}*** Add File: .env\n+a\n*** End Patch",
                files.collect::<String>()
            );
            Ok(rules("deny")?.fed(event(
                json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}),
            )))
        }),
        ("A command's output of 10 MB", &|times| {
            bench.with_hooks(
                1,
                &format!(
                    "type: command, command: 'yes | head -c {}'",
                    10 * MB * times
                ),
                "{}",
            )
        }),
        ("A config of 1,000 hooks, cached", &|times| {
            bench.hookgate(&policy::yaml(1000 * times), "{}")
        }),
        ("The same in `check`", &|times| {
            Ok(bench.beside(
                &bench.hookgate(&policy::yaml(1000 * times), "")?,
                "check",
                "ok",
            ))
        }),
    ];
    for (input, make) in inputs {
        let (small, large) = (make(1)?, make(10)?);
        let [short, long] = medians(5, [&small, &large])?;
        println!(
            "| {input} | {short:.1} ms | {long:.1} ms | {:.0} MB | {:.0} MB |",
            small.megabytes()?,
            large.megabytes()?
        );
    }
    Ok(())
}

pub fn refusals(bench: &Bench) -> Result<()> {
    table::head(&["Past a limit", "Answered in", "Memory"]);
    let rules = |expected| bench.hookgate(&policy::yaml(50), expected);
    let doublings =
        (1..40).map(|level| format!("x-{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    for (input, runner) in [
        (
            "An event of 200 MB",
            rules("limit of 64 MiB")?.fed(write_event(200 * MB)),
        ),
        (
            "A shell line of 60 MB",
            rules("cannot tell")?.fed(bash(&"a;".repeat(30 * MB))),
        ),
        (
            "A shell line nested 500,000 deep",
            rules("cannot tell")?.fed(bash(&"$(".repeat(MB / 2))),
        ),
        (
            "A config of 20 MB",
            bench.hookgate(&"# comment\n".repeat(2 * MB), "limit of 16 MiB")?,
        ),
        (
            "A config nested a million deep",
            bench.hookgate(&"[".repeat(MB), "nested")?,
        ),
        (
            "A config whose aliases double 40 times",
            bench.hookgate(
                &format!("x-0: &a0 [a]\n{}", doublings.collect::<String>()),
                "too large",
            )?,
        ),
    ] {
        // The first run has no cache to help it.
        let (time, _) = runner.run(0)?;
        std::fs::remove_dir_all(runner.home.join(".cache")).ok();
        println!(
            "| {input} | {} ms | {:.0} MB |",
            time.as_millis(),
            runner.megabytes()?
        );
    }
    Ok(())
}
