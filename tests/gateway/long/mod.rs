//! The checks at full size. `make test-long` runs them.

mod chaos;
mod failures;
mod messages;
mod runs;
