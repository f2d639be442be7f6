//! The interactive window. The only module that knows the terminal.
