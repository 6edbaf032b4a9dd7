//! Events, in the same form for every host.

mod kind;

pub use kind::EventKind;
pub(crate) use kind::EventSet;
