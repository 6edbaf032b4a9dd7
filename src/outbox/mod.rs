//! Requests that are delivered in the background.
