//! `hookgate outbox --nats`.

use super::Nats;
use crate::outbox::{Entry, Shelf, Shelves, Stored};
use async_nats::jetstream::stream::{RawMessageErrorKind, Stream};

impl Nats {
    fn stream(&self, shelf: Shelf) -> &Stream {
        match shelf {
            Shelf::Waiting => &self.waiting,
            Shelf::Parked => &self.parked,
        }
    }

    /// The first entry whose sequence number is `from` or more.
    fn next(&self, shelf: Shelf, from: u64) -> Result<Option<Stored<u64>>, String> {
        let get = async {
            match self
                .stream(shelf)
                .get_first_raw_message_by_subject("hookgate.>", from)
                .await
            {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
                result => result.map(Some),
            }
        };
        let Some(message) = self.wait(get)? else {
            return Ok(None);
        };
        let entry = match shelf {
            Shelf::Waiting => self.read(&message.payload, message.sequence)?,
            Shelf::Parked => Entry::decode(&message.payload),
        };
        let id = entry.as_ref().map_or_else(
            |_| format!("{}-{}", shelf.name(), message.sequence),
            |entry| entry.id.clone(),
        );
        Ok(Some(Stored {
            id,
            place: message.sequence,
            entry,
        }))
    }
}

impl Shelves for Nats {
    type Place = u64;

    fn count(&self, shelf: Shelf) -> Result<usize, String> {
        Ok(self.wait(self.stream(shelf).get_info())?.state.messages as usize)
    }

    /// Ends with what was there on connecting: a retried entry may be parked again at once.
    fn list(&self, shelf: Shelf) -> impl Iterator<Item = Result<Stored<u64>, String>> {
        let last = self.stream(shelf).cached_info().state.last_sequence;
        let after = move |stored: &Result<Stored<u64>, String>| {
            self.next(shelf, stored.as_ref().ok()?.place + 1)
                .transpose()
        };
        std::iter::successors(self.next(shelf, 1).transpose(), after)
            .take_while(move |stored| !matches!(stored, Ok(stored) if stored.place > last))
    }

    fn unpark(&self, sequence: &u64, entry: &Entry) -> Result<(), String> {
        self.shelve(Shelf::Waiting, entry)?;
        self.discard(Shelf::Parked, sequence)
    }

    fn discard(&self, shelf: Shelf, sequence: &u64) -> Result<(), String> {
        self.wait(self.stream(shelf).delete_message(*sequence))
            .map(drop)
    }
}
