//! The outbox as files. Every change is a rename, so a process may die at any point.
//!
//! ```text
//! waiting/LANE/DUE-BLOCKS-ID.json   an entry; `waiting` exists only while there is work
//! parked/LANE/DUE-BLOCKS-ID.json
//! lanes/LANE.worker                 locked while a worker serves the lane
//! lanes/LANE.size                   its length bounds the lane's size in blocks
//! lanes/DESTINATION.turn            locked during a round of delivery
//! lanes/DESTINATION.json            the endpoint's pace
//! news                              lines for the user
//! ```

use super::entry::Entry;
use super::manage::Shelf;
use crate::clock::since_epoch;
use crate::{files, platform};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const BLOCK_BYTES: u64 = 4096;
/// For each lane by itself, so that a dead endpoint cannot use up the room of the others.
const MAX_LANE_BYTES: u64 = 256 << 20;
const MAX_NEWS_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Disk {
    pub root: PathBuf,
}

/// A folder's names in order; none if it is missing.
fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .filter_map(|item| item.ok()?.file_name().into_string().ok())
        .collect();
    names.sort_unstable();
    names
}

/// An entry's file name, which says what can be known without reading it.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub due_micros: u64,
    pub blocks: u64,
    pub id: String,
}

impl Name {
    pub(super) fn new(id: &str, blocks: u64, delay: Duration) -> Self {
        let due = since_epoch() + delay;
        Self {
            due_micros: due.as_micros() as u64,
            blocks,
            id: id.to_owned(),
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let mut parts = name.strip_suffix(".json")?.splitn(3, '-');
        Some(Self {
            due_micros: parts.next()?.parse().ok()?,
            blocks: parts.next()?.parse().ok()?,
            id: parts.next()?.to_owned(),
        })
    }

    fn file(&self) -> String {
        format!("{:017}-{}-{}.json", self.due_micros, self.blocks, self.id)
    }
}

/// A worker removes an empty folder when it leaves, which may be just after it was made.
pub(super) fn in_folder<T>(path: &Path, act: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let attempt = || files::in_private_folder(path, &act);
    let is_gone = |result: &io::Result<T>| {
        result
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::NotFound)
    };
    std::iter::repeat_with(attempt)
        .take(3)
        .find(|result| !is_gone(result))
        .unwrap_or_else(attempt)
}

/// With `sync`, the file also survives a power cut.
pub(super) fn write(path: &Path, bytes: &[u8], sync: bool) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let mut file = in_folder(path, || {
        platform::private_file()
            .write(true)
            .create(true)
            .truncate(true)
            .open(&draft)
    })?;
    let written = file
        .write_all(bytes)
        .and_then(|()| if sync { file.sync_data() } else { Ok(()) });
    drop(file);
    written
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))?;
    match path.parent() {
        Some(folder) if sync => platform::sync_folder(folder),
        _ => Ok(()),
    }
}

impl Disk {
    fn shelf(&self, shelf: Shelf) -> PathBuf {
        self.root.join(shelf.name())
    }

    pub fn path(&self, shelf: Shelf, lane: &str, name: &Name) -> PathBuf {
        self.shelf(shelf).join(lane).join(name.file())
    }

    pub(super) fn lane_file(&self, name: &str, extension: &str) -> PathBuf {
        self.root.join("lanes").join(name).with_extension(extension)
    }

    pub(super) fn explain(&self, error: io::Error) -> String {
        format!(
            "cannot write to the outbox in {}: {error}",
            self.root.display()
        )
    }

    pub fn lanes(&self, shelf: Shelf) -> Vec<String> {
        let mut lanes = names(&self.shelf(shelf));
        lanes.retain(|lane| {
            lane.bytes()
                .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        });
        lanes
    }

    pub fn has_lane(&self, lane: &str) -> bool {
        self.shelf(Shelf::Waiting).join(lane).is_dir()
    }

    /// A lane's entries, soonest due first.
    pub fn entries(&self, shelf: Shelf, lane: &str) -> Vec<Name> {
        names(&self.shelf(shelf).join(lane))
            .iter()
            .filter_map(|name| Name::parse(name))
            .collect()
    }

    /// `None` if the entry has gone.
    pub fn read(&self, shelf: Shelf, lane: &str, name: &Name) -> Option<Result<Entry, String>> {
        match fs::read(self.path(shelf, lane, name)) {
            Ok(bytes) => Some(Entry::decode(&bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => Some(Err(format!("it cannot be read: {error}"))),
        }
    }

    pub fn add(&self, entry: &Entry, sync: bool) -> Result<(), String> {
        let (lane, bytes) = (entry.lane(), entry.encode()?);
        let name = Name::new(
            &entry.id,
            (bytes.len() as u64).div_ceil(BLOCK_BYTES),
            Duration::ZERO,
        );
        if !self
            .make_room(&lane, name.blocks)
            .map_err(|error| self.explain(error))?
        {
            let (label, limit) = (entry.request.target.label(), MAX_LANE_BYTES >> 20);
            return Err(format!(
                "the outbox for {label} is full at {limit} MiB. See `hookgate outbox list`"
            ));
        }
        write(&self.path(Shelf::Waiting, &lane, &name), &bytes, sync)
            .map_err(|error| self.explain(error))
    }

    /// The size file grows by a byte for each block added. Only when it reaches the limit is the
    /// lane listed and the file cut to the true size, so adding costs the same however many wait.
    fn make_room(&self, lane: &str, blocks: u64) -> io::Result<bool> {
        let path = self.lane_file(lane, "size");
        let mut size = files::append_private(&path)?;
        let fits = |used: u64| (used + blocks) * BLOCK_BYTES <= MAX_LANE_BYTES;
        if !fits(size.metadata()?.len()) {
            let used = [Shelf::Waiting, Shelf::Parked]
                .iter()
                .flat_map(|shelf| self.entries(*shelf, lane))
                .map(|name| name.blocks)
                .sum();
            if !fits(used) {
                return Ok(false);
            }
            files::open_private(&path)?.set_len(used)?;
        }
        size.write_all(&vec![0; blocks as usize]).map(|()| true)
    }

    /// Moves a parked entry back to the end of its lane.
    pub fn unpark(&self, lane: &str, name: &Name, entry: &Entry) -> Result<(), String> {
        let path = self.path(
            Shelf::Waiting,
            &entry.lane(),
            &Name::new(&name.id, name.blocks, Duration::ZERO),
        );
        write(&path, &entry.encode()?, true).map_err(|error| self.explain(error))?;
        self.remove(Shelf::Parked, lane, name)
    }

    pub fn remove(&self, shelf: Shelf, lane: &str, name: &Name) -> Result<(), String> {
        match fs::remove_file(self.path(shelf, lane, name)) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(self.explain(error)),
            _ => Ok(()),
        }
    }

    /// Removes the lane's folder, and `waiting`, if they are empty but for drafts of dead processes.
    pub fn tidy(&self, lane: &str) {
        let folder = self.shelf(Shelf::Waiting).join(lane);
        for stray in names(&folder)
            .iter()
            .filter(|name| name.ends_with(".draft") || name.starts_with('.'))
            .map(|name| folder.join(name))
        {
            if stray
                .metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 60))
            {
                let _ = fs::remove_file(stray);
            }
        }
        let _ = fs::remove_dir(&folder);
        let _ = fs::remove_dir(self.shelf(Shelf::Waiting));
    }

    pub fn has_worker(&self, lane: &str) -> bool {
        files::open_private(&self.lane_file(lane, "worker"))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
    }

    /// Makes the caller the lane's worker until the file is dropped, unless there is one.
    pub fn become_worker(&self, lane: &str) -> Option<File> {
        let file = files::open_private(&self.lane_file(lane, "worker")).ok()?;
        // What holds the lock may be only another process's `has_worker`.
        while matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            if self.has_worker(lane) {
                return None;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Some(file)
    }

    /// Waits until nobody else is sending to the lane's endpoint, and keeps it so until the file is dropped.
    pub fn take_turn(&self, lane: &str) -> Result<File, String> {
        files::lock(&self.lane_file(destination(lane), "turn")).map_err(|error| self.explain(error))
    }

    pub fn add_news(&self, line: &str) {
        if let Ok(mut file) = files::append_private(&self.root.join("news"))
            && file
                .metadata()
                .is_ok_and(|file| file.len() < MAX_NEWS_BYTES)
        {
            let _ = file.write_all(format!("{}\n", crate::clip::printable(line)).as_bytes());
        }
    }

    pub fn take_news(&self) -> Option<String> {
        let path = self.root.join("news");
        let news = fs::read(&path).ok()?;
        fs::remove_file(path).ok()?;
        Some(String::from_utf8_lossy(&news).into_owned())
    }
}

pub(super) fn destination(lane: &str) -> &str {
    lane.split_once('-')
        .map_or(lane, |(destination, _)| destination)
}
