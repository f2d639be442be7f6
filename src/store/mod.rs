//! The baked folder and the shared cache. The only module that writes to either.
