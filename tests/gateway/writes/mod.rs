//! Writing through each page, on a site that differs or misbehaves.

mod calendar_faults;
mod calendar_kinds;
mod calendar_pages;
mod guard;
mod loads;
mod manual;
mod reply_faults;
mod shared_proofs;
mod write_faults;
