//! What has been recorded: searching, exporting, verifying, pruning and backing it up.

pub mod backup;
pub mod history;
pub mod retention;
pub mod screenshots;
