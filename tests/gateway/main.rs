//! The whole product through its public surface: the binary, a real Chromium, real HTTP and a real
//! database. A write is judged by the practice site's own record.

mod accounts;
mod api;
mod approvals;
mod backups;
mod calendar_writes;
mod chaos;
mod cluster;
mod evidence;
mod follow_ups;
mod harness;
mod limits;
mod long;
mod reads;
mod rechecks;
mod replies;
mod restarts;
mod runs;
mod surfaces;
mod visible;
mod waiting;
mod writes;
