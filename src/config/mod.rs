//! Config: the system, user and project layers, from their files to compiled hooks.

mod cache;
mod compiled;
mod document;
mod hook;
mod problem;
pub(crate) mod project;
mod raw;
mod reader;
mod tree;
mod trust;
mod work;

use crate::event::EventSet;
use crate::files;
use crate::hook::Hook;
use crate::platform::Folders;
use crate::request::Network;
use cache::Cache;
pub(crate) use cache::Source;
use compiled::Compiled;
pub(crate) use document::{Document, Example, Written};
pub use problem::Problem;
pub(crate) use raw::schema;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
pub(crate) use trust::{Standing, Trust};

/// The names of the system's and the user's files. The first is the usual one.
pub(crate) const FILES: [&str; 3] = ["hooks.yaml", "hooks.yml", "hooks.json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Level {
    System,
    User,
    Project,
}

/// Where the layers below the system's come from.
#[derive(Clone, Debug, Default)]
pub(crate) enum Origin {
    /// The user's and the project's own files.
    #[default]
    Layers,
    /// This file stands in for both.
    File(PathBuf),
    /// This text is the whole config: there is no system layer either.
    Text { path: PathBuf, text: String },
}

pub(crate) struct Layer {
    /// For a project whose file has changed, the bytes are those of the last trusted version.
    pub source: Source,
    pub id: u64,
    pub standing: Standing,
    pub compiled: Compiled,
    /// Why the file could not be read at all.
    unreadable: Option<Problem>,
}

/// The layers that exist, from the system's to the project's.
pub(crate) struct Config {
    pub layers: Vec<Layer>,
    pub wrappers: Vec<String>,
}

impl Config {
    /// This cannot fail: a file that cannot be used becomes a layer that refuses tool calls.
    pub fn load(origin: &Origin, folders: &Folders, project: &Path) -> Self {
        let layers_in = |folder: &Path, level| {
            find(folder, &FILES, folders)
                .into_iter()
                .map(move |path| Layer::load(path, level, folders))
        };
        let layers: Vec<Layer> = match origin {
            Origin::Text { path, text } => vec![Layer::compile(
                Source {
                    path: path.clone(),
                    level: Level::User,
                    bytes: text.clone().into(),
                },
                &folders.home,
            )],
            Origin::File(path) => {
                let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
                if !path.exists() {
                    Cache::of(&path, folders).reappears();
                }
                layers_in(&folders.system, Level::System)
                    .chain([Layer::load(path, Level::User, folders)])
                    .collect()
            }
            Origin::Layers => {
                let own = project_file(project, folders)
                    .map(|path| Layer::load_project(path, project, folders));
                layers_in(&folders.system, Level::System)
                    .chain(layers_in(&folders.config, Level::User))
                    .chain(own)
                    .collect()
            }
        };
        let wrappers = layers
            .iter()
            .filter(|layer| layer.is_in_force())
            .flat_map(|layer| layer.compiled.summary.wrappers.clone())
            .collect();
        Self { layers, wrappers }
    }

    pub fn in_force(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.is_in_force())
    }

    /// The hooks that run.
    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.in_force().flat_map(|layer| layer.compiled.hooks())
    }

    /// Every event that some hook names, whether or not its layer is trusted yet.
    pub fn events(&self) -> EventSet {
        EventSet(
            self.layers
                .iter()
                .fold(0, |events, layer| events | layer.compiled.summary.events.0),
        )
    }

    pub fn distrusts(&self, hook: &Hook) -> bool {
        self.layers.iter().any(|layer| {
            !layer.is_in_force() && layer.compiled.hooks().any(|own| std::ptr::eq(own, hook))
        })
    }

    /// Why tool calls are refused, if a whole file cannot be used.
    pub fn fatal(&self) -> Option<&Problem> {
        self.in_force()
            .find_map(|layer| layer.compiled.summary.fatal.as_ref())
    }

    /// A lower layer adds to a higher one's settings, and cannot reopen what that one closed.
    pub fn network(&self) -> Network {
        self.layers
            .iter()
            .fold(Network::default(), |mut merged, layer| {
                let own = layer.compiled.summary.network.clone();
                if !merged.deny_private {
                    merged.allow.extend(own.allow);
                }
                merged.deny_private |= own.deny_private;
                merged.proxy = merged.proxy.or(own.proxy);
                merged.ca_files.extend(own.ca_files);
                if merged.client_cert.is_empty() {
                    merged.client_cert = own.client_cert;
                }
                merged
            })
    }
}

pub(crate) fn project_file(project: &Path, folders: &Folders) -> Option<PathBuf> {
    find(project, &project::PROJECT_FILES, folders)
        .into_iter()
        .next()
}

/// A broken link or a closed folder counts as a file, which then cannot be read.
fn find(folder: &Path, names: &[&str], folders: &Folders) -> Vec<PathBuf> {
    let is_absent = |path: &PathBuf| {
        path.symlink_metadata().is_err_and(|error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        })
    };
    let found: Vec<PathBuf> = names
        .iter()
        .map(|name| folder.join(name))
        .filter(|path| !is_absent(path))
        .collect();
    let usual = folder.join(names[0]);
    if found.is_empty() && Cache::of(&usual, folders).reappears() {
        vec![usual]
    } else {
        found
    }
}

impl Layer {
    pub fn is_in_force(&self) -> bool {
        matches!(self.standing, Standing::Trusted | Standing::Changed)
    }

    /// The file read again, with all its problems.
    pub fn document(&self, home: &Path) -> Document {
        match &self.unreadable {
            Some(problem) => Document {
                problems: vec![problem.clone()],
                ..Document::default()
            },
            None => self.source.document(home),
        }
    }

    fn new(source: Source, id: u64, compiled: Compiled) -> Self {
        Self {
            source,
            id,
            standing: Standing::Trusted,
            compiled,
            unreadable: None,
        }
    }

    fn compile(source: Source, home: &Path) -> Self {
        let (id, compiled) = (source.id(), Compiled::new(&source.document(home)));
        Self::new(source, id, compiled)
    }

    pub fn load(path: PathBuf, level: Level, folders: &Folders) -> Self {
        let cache = Cache::of(&path, folders);
        let source = |bytes| Source {
            path: path.clone(),
            level,
            bytes,
        };
        let layer = files::read(&path).map(source).and_then(|first| {
            let id = first.id();
            if let Some(compiled) = cache.get(id) {
                return Ok(Self::new(first, id, compiled));
            }
            let layer = Self::compile(source(cache.read_settled()?), &folders.home);
            cache.put(layer.id, &layer.compiled);
            Ok(layer)
        });
        layer.unwrap_or_else(|error| {
            let problem = Problem::with_file(
                &*path.to_string_lossy(),
                format!("cannot read the file: {error}"),
            );
            Self {
                unreadable: Some(problem.clone()),
                ..Self::new(source(Vec::new()), 0, Compiled::broken(problem))
            }
        })
    }

    fn load_project(path: PathBuf, project: &Path, folders: &Folders) -> Self {
        let (current, trust) = (
            Self::load(path, Level::Project, folders),
            Trust::of(project, folders),
        );
        if current.unreadable.is_none() && trust.covers(&current.source.bytes) {
            return current;
        }
        match trust.fallback() {
            (standing, Some(bytes)) => Self {
                standing,
                ..Self::compile(
                    Source {
                        bytes,
                        ..current.source
                    },
                    &folders.home,
                )
            },
            (standing, None) => Self {
                standing,
                ..current
            },
        }
    }
}
