//! The whole product through its public surface: the binary, a real Chromium, real HTTP and a real
//! database. A write is judged by the practice site's own record.
//!
//! `make test` runs the main cases. `make test-wide` runs those that are ignored as `wide`.

mod chaos;
mod cluster;
mod harness;
mod long;
mod reads;
mod service;
mod surfaces;
mod visible;
mod writes;
