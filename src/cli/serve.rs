//! `hookgate serve`: a team's gateway.

use crate::gateway::{self, Options};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  HOOKGATE_TOKEN=… hookgate serve --config team.yaml
  hookgate serve --config team.yaml --tokens clients.txt --listen 0.0.0.0:443 --tls-cert cert.pem --tls-key key.pem
  hookgate serve --config team.yaml --tokens clients.txt --listen 0.0.0.0:8787 --behind-proxy --nats nats://nats:4222")]
pub(super) struct Args {
    #[command(flatten)]
    options: Options,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    gateway::serve(args.options).map(|()| ExitCode::SUCCESS)
}
