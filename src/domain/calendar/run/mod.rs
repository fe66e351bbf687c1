//! A calendar change: how it is asked for, planned as presses, and accounted for.

pub mod change;
pub mod edit;
pub mod fixed_price;
pub mod merge;
pub mod plan;
pub mod results;
#[cfg(test)]
pub mod samples;
mod summary;
pub mod work;
