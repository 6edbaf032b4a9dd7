//! What replicas share through NATS JetStream.
//!
//! ```text
//! stream HOOKGATE_WAITING   hookgate.waiting.KIND.LANE   a work queue, with one consumer a lane
//! stream HOOKGATE_PARKED    hookgate.parked.KIND.LANE
//! bucket hookgate           pace.LANE, history.ID.SEQUENCE, session.DIGEST
//! ```

mod lane;
mod shelves;

use crate::outbox::{Entry, Queue, Shelf};
use crate::request::{Network, Request, tls};
use crate::session::SessionStore;
use anyhow::Context as _;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::{self, kv, stream};
use async_nats::{ConnectOptions, ServerAddr};
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;
use tokio::runtime::Handle;

/// How long one operation may take before the event is refused.
const TIMEOUT: Duration = Duration::from_secs(3);
const MAX_STREAM_BYTES: i64 = 1 << 30;
/// So that a dead endpoint does not use up the room of the others.
const MAX_LANE_ENTRIES: i64 = 65_536;
const STATE_LIFE: Duration = Duration::from_hours(7 * 24);

#[derive(clap::Args)]
#[command(next_help_heading = "Several replicas")]
pub(crate) struct NatsOptions {
    /// Use the outbox and state that replicas share in NATS JetStream: nats://[user:password@]host:4222, or tls://…
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "HOOKGATE_NATS",
        hide_env_values = true,
        value_delimiter = ','
    )]
    nats: Vec<String>,
    /// A NATS credentials file
    #[arg(long, global = true, value_name = "FILE", requires = "nats")]
    nats_creds: Option<PathBuf>,
    /// The CA of the NATS servers' certificates, if the system does not trust it
    #[arg(long, global = true, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    /// On how many NATS servers each stream is kept, when it is first made
    #[arg(long, global = true, value_name = "N", requires = "nats", value_parser = clap::value_parser!(u8).range(1..=5))]
    nats_copies: Option<u8>,
}

impl NatsOptions {
    pub fn is_given(&self) -> bool {
        !self.nats.is_empty()
    }

    async fn connect(&self) -> anyhow::Result<async_nats::Client> {
        let servers: Vec<ServerAddr> = self
            .nats
            .iter()
            .map(|url| url.parse())
            .collect::<Result<_, _>>()
            .ok()
            .context("--nats takes nats://host:port or tls://host:port")?;
        let network = Network {
            ca_files: Vec::from_iter(self.nats_ca.clone()),
            ..Network::default()
        };
        let mut options = ConnectOptions::new()
            .name("hookgate")
            .tls_client_config(tls::client_config(&network).map_err(anyhow::Error::msg)?)
            .ping_interval(Duration::from_secs(5))
            .reconnect_delay_callback(|attempts| {
                Duration::from_millis(100) * attempts.saturating_sub(1).min(10) as u32
            });
        if self.nats_ca.is_none() && !servers.iter().any(ServerAddr::tls_required) {
            options = options.tls_optional();
        }
        let decode = |text| {
            percent_encoding::percent_decode_str(text)
                .decode_utf8_lossy()
                .into_owned()
        };
        options = match (servers[0].username(), servers[0].password()) {
            (Some(user), Some(password)) => {
                options.user_and_password(decode(user), decode(password))
            }
            (Some(token), None) => options.token(decode(token)),
            _ => options,
        };
        if let Some(path) = &self.nats_creds {
            let unusable = || format!("cannot use {}", path.display());
            options = options
                .credentials(&crate::files::read_text(path).with_context(unusable)?)
                .with_context(unusable)?;
        }
        let failed = |error| {
            anyhow::anyhow!(
                "cannot connect to NATS at {}:{}: {error}",
                servers[0].host(),
                servers[0].port()
            )
        };
        options.connect(&servers).await.map_err(failed)
    }
}

/// Its methods block, so they are for threads that may.
#[derive(Clone)]
pub(crate) struct Nats {
    runtime: Handle,
    context: jetstream::Context,
    waiting: stream::Stream,
    parked: stream::Stream,
    state: kv::Store,
}

fn explain(error: impl Display) -> String {
    format!("NATS: {error}")
}

impl Nats {
    /// Makes the streams and the bucket if they are missing. What an operator changed in them stays.
    pub async fn connect(options: &NatsOptions) -> anyhow::Result<Self> {
        let context = jetstream::new(options.connect().await?);
        let num_replicas = options.nats_copies.unwrap_or(1).into();
        let stream = |shelf: Shelf, retention| {
            context.get_or_create_stream(stream::Config {
                name: format!("HOOKGATE_{}", shelf.name().to_uppercase()),
                subjects: vec![format!("hookgate.{}.>", shelf.name())],
                retention,
                max_bytes: MAX_STREAM_BYTES,
                max_messages_per_subject: MAX_LANE_ENTRIES,
                discard: stream::DiscardPolicy::New,
                discard_new_per_subject: true,
                num_replicas,
                ..Default::default()
            })
        };
        let unusable = |error: &dyn Display| {
            anyhow::anyhow!("cannot set up JetStream (is it on, with 2 GiB of storage?): {error}")
        };
        let waiting = stream(Shelf::Waiting, stream::RetentionPolicy::WorkQueue)
            .await
            .map_err(|error| unusable(&error))?;
        let parked = stream(Shelf::Parked, stream::RetentionPolicy::Limits)
            .await
            .map_err(|error| unusable(&error))?;
        // A bucket is a stream of this shape. The client's own way to make one fails on NATS 2.9,
        // and would let a server that lags answer reads.
        let bucket = context.get_or_create_stream(stream::Config {
            name: "KV_hookgate".into(),
            subjects: vec!["$KV.hookgate.>".into()],
            max_messages_per_subject: 1,
            max_age: STATE_LIFE,
            discard: stream::DiscardPolicy::New,
            allow_rollup: true,
            num_replicas,
            ..Default::default()
        });
        bucket.await.map_err(|error| unusable(&error))?;
        let state = context
            .get_key_value("hookgate")
            .await
            .map_err(|error| unusable(&error))?;
        Ok(Self {
            runtime: Handle::current(),
            context,
            waiting,
            parked,
            state,
        })
    }

    pub fn is_connected(&self) -> bool {
        self.context.client().connection_state() == async_nats::connection::State::Connected
    }

    /// Waits for an operation. Without a connection it fails at once.
    fn wait<T, E: Display>(
        &self,
        operation: impl IntoFuture<Output = Result<T, E>>,
    ) -> Result<T, String> {
        if !self.is_connected() {
            return Err(explain("not connected"));
        }
        let result = self
            .runtime
            .block_on(async { tokio::time::timeout(TIMEOUT, operation).await });
        result
            .map_err(|_| explain("no answer in time"))?
            .map_err(explain)
    }

    /// Returns once JetStream has stored it.
    fn store(&self, subject: String, bytes: Vec<u8>) -> Result<(), String> {
        let stored = self.wait(
            self.context
                .send_publish(subject, PublishMessage::build().payload(bytes.into())),
        )?;
        self.wait(stored).map(drop)
    }

    fn shelve(&self, shelf: Shelf, entry: &Entry) -> Result<(), String> {
        self.store(
            format!(
                "hookgate.{}.{}.{}",
                shelf.name(),
                entry.request.target.kind(),
                entry.lane()
            ),
            entry.encode()?,
        )
    }

    fn get(&self, key: &str) -> Result<Option<bytes::Bytes>, String> {
        self.wait(self.state.get(key))
    }

    /// Compare-and-swap. `change` gets the value, empty if there is none, and gives a new one or none.
    fn swap(
        &self,
        key: &str,
        mut change: impl FnMut(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<(), String> {
        const ATTEMPTS: u64 = 50;
        for attempt in 0..ATTEMPTS {
            let (value, revision) = self
                .wait(self.state.entry(key))?
                .map(|entry| (entry.value, entry.revision))
                .unwrap_or_default();
            let Some(new) = change(&value) else {
                return Ok(());
            };
            let swap = async {
                match self.state.update(key, new.into(), revision).await {
                    Err(error) if error.kind() == kv::UpdateErrorKind::WrongLastRevision => {
                        Ok(false)
                    }
                    result => result.map(|_| true),
                }
            };
            if self.wait(swap)? {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(0..=attempt)));
        }
        Err(explain("too many writers of one key"))
    }
}

impl Queue for Nats {
    fn push(&self, request: Request) -> Result<(), String> {
        self.shelve(Shelf::Waiting, &Entry::new(request, false)?)
    }

    /// Each replica's couriers run for as long as it does.
    fn resume(&self) {}

    fn take_notice(&self) -> Option<String> {
        None
    }
}

impl SessionStore for Nats {
    fn load(&self, key: &str) -> Result<Vec<u8>, String> {
        Ok(self
            .get(&format!("session.{key}"))?
            .unwrap_or_default()
            .into())
    }

    fn update(
        &self,
        key: &str,
        change: &mut dyn FnMut(&[u8]) -> Option<Vec<u8>>,
    ) -> Result<(), String> {
        self.swap(&format!("session.{key}"), change)
    }
}
