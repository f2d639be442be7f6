//! Turns file-system noise into settled batches of changes.
