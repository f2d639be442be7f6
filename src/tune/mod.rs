//! The search for an engine's cheapest setting within an error budget.
