//! Reading a request, and answering one that fails or posts a form.

pub mod error;
mod fields;
pub mod forwarding;
pub mod guard;
mod redirect;
mod viewer;
mod visitor;

pub use self::{
    error::{ErrorPage, Result, no_page},
    fields::{Fields, nothing_set},
    redirect::{back_to, shown, submitted},
    viewer::{Tab, Viewer},
    visitor::{Posted, Visitor, cookie_name},
};
