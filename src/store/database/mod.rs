//! The database as a whole: opening it, copying it, and putting a statement together.

pub(super) mod backup;
mod connect;
mod copy;
mod postgres;
mod sql;
mod unwritable;

pub(super) use sql::Sql;
