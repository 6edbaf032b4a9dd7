//! One whole decision with 50 hooks, beside the `rable` crate only parsing the same shell lines.
//! SHELL_LINES names a file of JSON lines with a `command` each; without it, the test cases are used.

use crate::bench::Bench;
use crate::{policy, table};
use hookgate::{Engine, Event, Folders};
use serde_json::{Value, json};
use std::hint::black_box;
use std::time::Instant;

fn lines() -> anyhow::Result<Vec<String>> {
    let Some(file) = std::env::var_os("SHELL_LINES") else {
        return Ok(include_str!("../../tests/data/shell-programs.txt")
            .replace('§', "")
            .split("\n----\n")
            .map(str::to_owned)
            .collect());
    };
    let text = std::fs::read_to_string(file)?;
    text.lines()
        .map(|line| {
            Ok(serde_json::from_str::<Value>(line)?["command"]
                .as_str()
                .unwrap_or_default()
                .to_owned())
        })
        .collect()
}

pub fn library(_: &Bench) -> anyhow::Result<()> {
    let (lines, home) = (lines()?, tempfile::tempdir()?);
    let project = home.path().join("project");
    std::fs::create_dir(&project)?;
    let engine = Engine::builder(Folders::under(home.path()))
        .started_in(&project)
        .config_text("policy.yaml", policy::yaml(50))
        .build();
    anyhow::ensure!(engine.problems().is_empty(), "{:?}", engine.problems());
    let cwd = project.to_string_lossy();
    let event = |line: &String| Event::before_tool("bench", &cwd, "Bash", json!({"command": line}));
    let events: Vec<Event> = lines.iter().map(event).collect();

    let contenders: [&dyn Fn(usize); 3] = [
        &|at| drop(black_box(rable::parse(&lines[at], false))),
        &|at| drop(black_box(engine.decide(&events[at]))),
        &|at| drop(black_box(engine.decide(&event(&lines[at])))),
    ];
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..31 {
        for (work, times) in contenders.iter().zip(&mut times) {
            let start = Instant::now();
            (0..lines.len()).for_each(work);
            times.push(start.elapsed());
        }
    }
    let [parse, decide, with_event] = times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6 / lines.len() as f64
    });
    for (work, time) in [
        ("a decision, 50 hooks", decide),
        ("the same, making the event too", with_event),
    ] {
        table::at_most(
            &format!("Library: {work}"),
            time,
            "`rable`, parsing only",
            parse,
            "µs",
            1.0,
        );
    }
    Ok(())
}
