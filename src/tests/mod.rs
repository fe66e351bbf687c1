//! The rules of the write path, through real HTTP and a real database, on a site that is held in memory.
//! A write is judged by that site's own record. What needs Chrome or the binary is in `tests/gateway`.

mod access;
mod accounts;
mod approvals;
mod calendar;
mod cards;
mod duplicates;
mod evidence;
mod follow_ups;
mod harness;
mod intents;
mod limits;
mod recovery;
mod schedules;
mod shared_proofs;
