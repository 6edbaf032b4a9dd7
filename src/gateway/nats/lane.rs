//! A lane as a JetStream consumer, which all replicas pull from.

use super::{Nats, explain};
use crate::gateway::log;
use crate::outbox::{Courier, Entry, Fate, History, Lane, Owner, Pace, Shelf, Step};
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::{AckKind, Message};
use futures_util::TryStreamExt;
use serde_json::json;
use std::collections::HashMap;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// How soon the entries that a dead replica held are offered again.
const LEASE: Duration = Duration::from_secs(6);
const POLL: Duration = Duration::from_millis(100);
/// How often the stream is asked which lanes have entries.
const SURVEY: Duration = Duration::from_millis(500);
const LINGER: Duration = Duration::from_secs(60);

struct NatsLane<'a> {
    nats: &'a Nats,
    name: &'a str,
    consumer: PullConsumer,
}

/// A message whose lease is renewed for as long as this is held.
struct Claim {
    message: Message,
    history_key: String,
    renewal: tokio::task::AbortHandle,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.renewal.abort();
    }
}

impl Nats {
    /// Keeps a courier on each lane that has entries, for ever.
    pub fn dispatch(&self, owner: &Arc<dyn Owner>) -> ! {
        let mut couriers: HashMap<String, JoinHandle<()>> = HashMap::new();
        loop {
            couriers.retain(|_, thread| !thread.is_finished());
            let subjects = async {
                Ok::<Vec<_>, async_nats::Error>(
                    self.waiting
                        .info_with_subjects(">")
                        .await?
                        .try_collect()
                        .await?,
                )
            };
            for (subject, _) in self.wait(subjects).unwrap_or_default() {
                couriers.entry(subject).or_insert_with_key(|subject| {
                    let (nats, subject, owner) = (self.clone(), subject.clone(), owner.clone());
                    std::thread::spawn(move || {
                        if let Err(error) = nats.serve(&subject, Courier::new(owner)) {
                            log::write("warn", "delivery was interrupted", json!({"error": error}));
                            std::thread::sleep(SURVEY);
                        }
                    })
                });
            }
            std::thread::sleep(SURVEY);
        }
    }

    fn serve(&self, subject: &str, mut courier: Courier) -> Result<(), String> {
        let name = subject.rsplit('.').next().unwrap_or_default();
        let config = pull::Config {
            durable_name: Some(name.into()),
            filter_subject: subject.into(),
            ack_wait: LEASE,
            // A service's requests go one at a time, in order, however many replicas there are.
            max_ack_pending: if subject.contains(".http.") { 1024 } else { 1 },
            ..Default::default()
        };
        let mut lane = NatsLane {
            nats: self,
            name,
            consumer: self.wait(self.waiting.get_or_create_consumer(name, config))?,
        };
        let mut last_busy = Instant::now();
        while last_busy.elapsed() < LINGER {
            match courier.round(&mut lane)? {
                Step::Moved | Step::Failed(_) => last_busy = Instant::now(),
                Step::Wait(wait) => std::thread::sleep(wait.min(LEASE)),
                Step::Idle => std::thread::sleep(POLL),
                // Another replica may have the environment, as during a change of settings.
                Step::Stranded(why) => {
                    log::write(
                        "warn",
                        "a queued request cannot be sent from here",
                        json!({"error": why}),
                    );
                    std::thread::sleep(LINGER / 2);
                }
            }
        }
        Ok(())
    }

    /// The entry in a message, which cannot change, with what has happened to it since.
    pub(super) fn read(
        &self,
        payload: &[u8],
        sequence: u64,
    ) -> Result<Result<Entry, String>, String> {
        let mut entry = Entry::decode(payload);
        if let Ok(entry) = &mut entry
            && let Some(history) = self.get(&history_key(entry, sequence))?
            && let Ok(history) = serde_json::from_slice::<History>(&history)
        {
            entry.history = history;
        }
        Ok(entry)
    }
}

fn history_key(entry: &Entry, sequence: u64) -> String {
    format!("history.{}.{sequence}", entry.id)
}

impl NatsLane<'_> {
    fn claim(&self, message: Message) -> Result<Option<(Claim, Entry)>, String> {
        let info = message.info().map_err(explain)?;
        // A count of deliveries can be lost in a restart, which only a plain request can afford.
        let is_new = info.delivered == 1 && message.subject.contains(".http.");
        let entry = if is_new {
            Entry::decode(&message.payload)
        } else {
            self.nats.read(&message.payload, info.stream_sequence)?
        };
        let entry = match entry {
            Ok(entry) => entry,
            Err(why) => {
                self.nats.store(
                    message.subject.replacen("waiting", "parked", 1),
                    message.payload.to_vec(),
                )?;
                log::write("error", "a request was parked", json!({"error": why}));
                return self.nats.wait(message.double_ack()).map(|()| None);
            }
        };
        let (history_key, held) = (history_key(&entry, info.stream_sequence), message.clone());
        let renewal = self.nats.runtime.spawn(async move {
            loop {
                tokio::time::sleep(LEASE / 4).await;
                let _ = held.ack_with(AckKind::Progress).await;
            }
        });
        Ok(Some((
            Claim {
                message,
                history_key,
                renewal: renewal.abort_handle(),
            },
            entry,
        )))
    }
}

impl Lane for NatsLane<'_> {
    type Claim = Claim;

    fn pace<T>(&self, change: impl Fn(&mut Pace) -> T) -> Result<T, String> {
        let mut result = None;
        self.nats.swap(&format!("pace.{}", self.name), |stored| {
            let (outcome, changed) = Pace::change_stored(stored, &change);
            result = Some(outcome);
            changed
        })?;
        Ok(result.expect("an update that succeeds has called it"))
    }

    fn take(&mut self, most: usize) -> Result<Vec<(Claim, Entry)>, String> {
        let fetch = async {
            self.consumer
                .fetch()
                .max_messages(most)
                .messages()
                .await?
                .try_collect::<Vec<_>>()
                .await
        };
        self.nats
            .wait(fetch)?
            .into_iter()
            .filter_map(|message| self.claim(message).transpose())
            .collect()
    }

    fn save(&self, claim: &Claim, entry: &Entry) -> Result<(), String> {
        let history = serde_json::to_vec(&entry.history).map_err(explain)?;
        self.nats
            .wait(self.nats.state.put(&claim.history_key, history.into()))
            .map(drop)
    }

    fn settle(&self, claim: Claim, entry: &Entry, fate: Fate) -> Result<(), String> {
        let answer = match fate {
            Fate::Delivered => AckKind::Ack,
            Fate::Parked => self
                .nats
                .shelve(Shelf::Parked, entry)
                .map(|()| AckKind::Ack)?,
            // A delayed message would keep its place, so a copy goes to the back if there is room.
            Fate::Again(Some(_)) if self.nats.shelve(Shelf::Waiting, entry).is_ok() => AckKind::Ack,
            Fate::Again(delay) => AckKind::Nak(delay),
        };
        claim.renewal.abort();
        self.nats.wait(claim.message.double_ack_with(answer))
    }
}
