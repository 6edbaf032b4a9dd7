//! Registering hookgate with the agents, and bringing their own hooks over.
