//! The pages that find, show, approve and follow up operations.

pub mod activity;
pub mod approvals;
mod draft;
pub mod export;
pub mod follow_up;
pub mod news;
pub mod operation;
pub mod pictures;
