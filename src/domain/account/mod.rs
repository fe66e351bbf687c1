//! Accounts, and who may use them.

pub mod caller;
pub mod site;
