//! The checks at full size. `make test-long` runs them.

mod calendar;
mod chaos;
mod failures;
mod messages;
mod runs;
