//! What several nodes on one PostgreSQL add.

pub(super) mod nodes;
mod outages;
pub(super) mod queue;
