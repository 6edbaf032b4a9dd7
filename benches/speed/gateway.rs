//! `hookgate serve` beside Open Policy Agent with the same 50 rules, under wrk.

use crate::bench::{Bench, UNWANTED, bash};
use crate::race::Runner;
use crate::{named, policy, table};
use anyhow::{Context, Result, ensure};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

/// One request in six is refused.
const REFUSED: &str = "git push --force origin topic";
const SCRIPT: &str = r#"
local requests, sent = {}, 0
function init()
  for body in io.lines("bodies") do
    table.insert(requests, wrk.format("POST", nil, {Authorization = "Bearer bench", ["Content-Type"] = "application/json"}, body))
  end
end
function request() sent = sent + 1; return requests[sent % #requests + 1] end
function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(99), errors.status + errors.read + errors.write + errors.timeout)
end
"#;

struct Service {
    process: Child,
    runner: Runner,
    url: String,
}

struct Load {
    requests: f64,
    per_second: f64,
    p99_ms: f64,
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

impl Service {
    /// The runner's last argument takes the address. `wrap` makes a request's body of an event.
    fn start(mut runner: Runner, path: &str, wrap: fn(String) -> String) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        runner.args.push(address.to_string().into());
        let process = runner
            .command()
            .env("HOOKGATE_TOKEN", "bench")
            .stdout(Stdio::null())
            .spawn()?;
        let bodies: Vec<_> = UNWANTED
            .into_iter()
            .chain([REFUSED])
            .map(bash)
            .map(wrap)
            .collect();
        runner.write("bodies", bodies.join("\n"))?;
        runner.write("load.lua", SCRIPT)?;
        let service = Self {
            process,
            runner,
            url: format!("http://{address}{path}"),
        };
        let pause = Duration::from_millis(100);
        (0..100)
            .find(|_| {
                TcpStream::connect(address)
                    .inspect_err(|_| std::thread::sleep(pause))
                    .is_ok()
            })
            .context("it does not listen")?;
        for body in bodies {
            let answer = service.client(&[
                "curl",
                "-sf",
                "-H",
                "Authorization: Bearer bench",
                "-d",
                &body,
            ])?;
            ensure!(
                answer.contains("platform team") == body.contains(REFUSED),
                "{answer}"
            );
        }
        Ok(service)
    }

    fn client(&self, words: &[&str]) -> Result<String> {
        let args = words
            .iter()
            .chain([&self.url.as_str()])
            .map(Into::into)
            .collect();
        Ok(Runner {
            args,
            ..self.runner.clone()
        }
        .run(0)?
        .1)
    }

    fn load(&self) -> Result<Load> {
        let printed = self.client(&["wrk", "-t1", "-c16", "-d5s", "-s", "load.lua"])?;
        let figures = printed
            .lines()
            .last()
            .unwrap_or_default()
            .split('\t')
            .map(str::parse);
        let [requests, micros, p99, 0.0] = figures.collect::<Result<Vec<f64>, _>>()?[..] else {
            anyhow::bail!("requests failed: {printed}");
        };
        Ok(Load {
            requests,
            per_second: requests / micros * 1e6,
            p99_ms: p99 / 1e3,
        })
    }

    fn megabytes(&self) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let mut words = status
            .split_whitespace()
            .skip_while(|word| *word != "VmRSS:");
        Ok(words.nth(1).context("no VmRSS")?.parse::<f64>()? / 1000.0)
    }
}

/// OPA compares the start of the line, which is less work than reading it as a shell does.
fn rego() -> String {
    let rule = |index| {
        format!(
            "deny contains \"Ask the platform team.\" if startswith(input.tool_input.command, \"{}\")\n",
            policy::command(index)
        )
    };
    "package agent\n".to_owned() + &(0..50).map(rule).collect::<String>()
}

pub fn gateway(bench: &Bench) -> Result<()> {
    let ours = bench.program(
        &[
            &bench.hookgate,
            &"serve",
            &"--config",
            &"team.yaml",
            &"--listen",
        ],
        "",
    )?;
    ours.write("team.yaml", policy::yaml(50))?;
    let opa = |level: &str| {
        let runner = bench.program(
            &[
                &named("OPA")?,
                &"run",
                &"--server",
                &"--skip-version-check",
                &"--log-level",
                &level,
                &"policy.rego",
                &"--addr",
            ],
            "",
        )?;
        runner.write("policy.rego", rego())?;
        Service::start(runner, "/v1/data/agent/deny", |event| {
            format!(r#"{{"input": {event}}}"#)
        })
    };
    let services = [
        Service::start(ours, "/v1/events", |event| event)?,
        opa("info")?,
        opa("error")?,
    ];

    let mut loads = [const { Vec::new() }; 3];
    let (mut served, mut memory) = (0.0, Vec::new());
    while loads[0].len() < 5 || served < 1e6 {
        for (service, loads) in services.iter().zip(&mut loads) {
            loads.push(service.load()?);
        }
        served = loads[0].iter().skip(1).map(|load| load.requests).sum();
        memory.push(services[0].megabytes()?);
    }
    let [ours, usual, quiet] = loads.map(|mut loads| {
        loads.sort_by(|a, b| a.per_second.total_cmp(&b.per_second));
        loads.swap_remove(loads.len() / 2)
    });
    for (peer, theirs) in [("OPA", &usual), ("OPA, logging off", &quiet)] {
        let ratio = ours.per_second / theirs.per_second;
        println!(
            "| Gateway: requests a second | {:.0} | {peer} | {:.0} | {ratio:.2} | at least 5, {} |",
            ours.per_second,
            theirs.per_second,
            table::verdict(ratio >= 5.0)
        );
    }
    table::at_most(
        "Gateway: p99",
        ours.p99_ms,
        "OPA, logging off",
        quiet.p99_ms,
        "ms",
        1.0,
    );
    let work = format!(
        "Gateway: memory after {:.1} million more requests",
        served / 1e6
    );
    table::at_most(
        &work,
        memory[memory.len() - 1],
        "after the first 5 s",
        memory[0],
        "MB",
        1.2,
    );
    Ok(())
}
