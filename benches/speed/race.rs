//! Whole processes, timed in turn so that the machine's drift hits them all alike.

use anyhow::{Context, ensure};
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[derive(Clone, Default)]
pub struct Runner {
    pub args: Vec<OsString>,
    /// Its home and working folder. It inherits no other variable.
    pub home: PathBuf,
    pub env: Vec<(&'static str, PathBuf)>,
    /// Fed to it in turn, through a pipe.
    pub inputs: Vec<String>,
    /// What it must print, so that no failure is timed.
    pub expected: &'static str,
}

impl Runner {
    /// With this as its only input.
    pub fn fed(self, input: String) -> Self {
        Self {
            inputs: vec![input],
            ..self
        }
    }

    /// Writes a file in its working folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> std::io::Result<()> {
        std::fs::write(self.home.join("project").join(name), content)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.args[0]);
        command
            .args(&self.args[1..])
            .current_dir(self.home.join("project"))
            .env_clear();
        command
            .env("HOME", &self.home)
            .env("USER", "dev")
            .env("PATH", "/usr/bin:/bin")
            .envs(self.env.iter().cloned());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        command
    }

    pub fn run(&self, round: usize) -> anyhow::Result<(Duration, String)> {
        let mut command = self.command();
        let input = self
            .inputs
            .iter()
            .cycle()
            .nth(round)
            .map_or("", String::as_str);

        let start = Instant::now();
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {:?}", self.args[0]))?;
        // `true` does not read.
        let _ = child
            .stdin
            .take()
            .context("no pipe")?
            .write_all(input.as_bytes());
        let output = child.wait_with_output()?;
        let time = start.elapsed();

        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        ensure!(
            printed.contains(self.expected),
            "{:?} printed {printed:.300}",
            self.args
        );
        Ok((time, printed))
    }

    /// Its peak resident memory in MB, as GNU time reports it.
    pub fn megabytes(&self) -> anyhow::Result<f64> {
        let time = ["time", "-f", "%M", "-o", "peak"].map(OsString::from);
        Self {
            args: time.into_iter().chain(self.args.clone()).collect(),
            ..self.clone()
        }
        .run(0)?;
        Ok(std::fs::read_to_string(self.home.join("project/peak"))?
            .trim()
            .parse::<f64>()?
            / 1000.0)
    }
}

/// Each runner's median in milliseconds.
pub fn medians<const N: usize>(rounds: usize, runners: [&Runner; N]) -> anyhow::Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    let mut random = fastrand::Rng::with_seed(1);
    let mut order: Vec<usize> = (0..N).collect();
    // The first round fills caches.
    for round in 0..=rounds {
        random.shuffle(&mut order);
        for &at in &order {
            times[at].extend(Some(runners[at].run(round)?.0).filter(|_| round > 0));
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    }))
}
