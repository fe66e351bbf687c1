//! The checks at full size. `make test-long` runs them.

mod activity;
mod calendar;
mod chaos;
mod day;
mod doctor;
mod failures;
mod faults;
mod messages;
mod redesigns;
mod reservations;
mod runs;
mod service;
