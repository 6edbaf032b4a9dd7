//! Hiding credentials that appear in event data.
