//! Tables and reports for people.

pub mod operation;
pub mod progress;
pub mod run_report;
pub mod table;
pub mod terminal;

pub use self::{
    operation::COMMANDS,
    run_report::Names,
    table::{cell, moment},
};
