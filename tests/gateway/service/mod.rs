//! The service as a process and a command, and one write of each kind in a real Chrome. The rules of
//! approval, duplicates, scopes and recovery are tested in `src/tests`.

mod accounts;
mod backups;
mod calendar;
mod evidence;
mod process;
mod replies;
mod terminal;
