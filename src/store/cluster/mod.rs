//! What several nodes on one PostgreSQL add.

pub(super) mod nodes;
pub(super) mod queue;
