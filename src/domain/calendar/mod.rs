//! Listings and their nights.

pub mod bounds;
pub mod cell;
pub mod feed;
pub mod feed_check;
pub mod flags;
pub mod history;
pub mod night;
pub mod night_map;
pub mod run;
pub mod stretch;
pub mod wish;
