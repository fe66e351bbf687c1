//! Replies that wait for a time, and the schedules that make them for stays.

pub mod followed;
pub mod occasion;
pub mod rule;
pub mod timed;
pub mod times;
pub mod timetable;
