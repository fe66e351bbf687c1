//! The checks at full size. `make test-long` runs them.

mod calendar;
mod chaos;
mod doctor;
mod failures;
mod messages;
mod reservations;
mod runs;
