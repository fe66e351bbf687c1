//! The checks at full size. `make test-long` runs them.

mod messages;
mod runs;
