//! The life of an operation, from its draft to its end.

pub mod answered;
pub mod approval;
pub mod escalation;
pub mod excerpt;
pub mod follow_up;
mod hold;
pub mod press;
pub mod record;
pub mod search;
pub mod shared;
pub mod step;
pub mod work;
