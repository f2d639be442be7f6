//! Renders cases and judges them.
