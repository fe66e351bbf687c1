//! Reading a request, and answering one that fails or posts a form.

pub mod error;
mod fields;
pub mod forwarding;
pub mod guard;
mod redirect;
mod upload;
mod viewer;
mod visitor;

pub use self::{
    error::{ErrorPage, Result, no_page},
    fields::{Fields, nothing_set},
    redirect::{back_to, download, shown, submitted, submitted_ignoring},
    upload::Uploaded,
    viewer::{Tab, Viewer},
    visitor::{Posted, Visitor, cookie_name},
};
