//! The whole product through its public surface: the binary, a real Chromium, real HTTP and a real
//! database. A write is judged by the practice site's own record.

mod accounts;
mod api;
mod apply;
mod approvals;
mod backups;
mod calendar_faults;
mod calendar_kinds;
mod calendar_reads;
mod calendar_writes;
mod chaos;
mod commands;
mod console;
mod demo;
mod doctor;
mod events;
mod evidence;
mod fallback;
mod gates;
mod harness;
mod languages;
mod limits;
mod loads;
mod long;
mod manual;
mod messages;
mod reads;
mod rechecks;
mod replies;
mod reply_faults;
mod reservations;
mod restarts;
mod runs;
mod visible;
mod write_faults;
