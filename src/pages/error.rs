//! Why a page object stopped.

use super::Unreadable;
use crate::{
    browser::BrowserError,
    domain::{Code, Problem},
};

#[derive(Debug, Clone, thiserror::Error)]
pub enum PageError {
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error(transparent)]
    Site(#[from] Problem),
}

impl PageError {
    pub(super) fn new(code: Code, detail: impl Into<String>) -> Self {
        Self::Site(Problem::new(code, detail))
    }

    pub fn is_about_markup(&self) -> bool {
        matches!(self, Self::Site(Problem { code: Code::MarkupChanged | Code::ReadBackDiffers, .. }))
    }
}

impl From<Unreadable> for PageError {
    fn from(unreadable: Unreadable) -> Self {
        Problem::markup_changed(format!("the site's markup is not as we know it: {unreadable}")).into()
    }
}

pub type Result<T> = std::result::Result<T, PageError>;
