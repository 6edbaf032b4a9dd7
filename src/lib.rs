//! A hook engine for coding agents.
