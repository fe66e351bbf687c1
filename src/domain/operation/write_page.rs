//! The pages on which writes are made.

use serde::Serialize;

use crate::domain::Setting;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WritePage {
    Thread,
    /// The grid's panel, or without a grid one listing's sidebar.
    Availability,
    PriceForm,
}

impl WritePage {
    pub fn of(setting: Setting) -> Self {
        match setting {
            Setting::State(_) => Self::Availability,
            Setting::Price(_) => Self::PriceForm,
        }
    }

    pub fn writes(self) -> &'static str {
        match self {
            Self::Thread => "replies",
            Self::Availability => "blocking and opening",
            Self::PriceForm => "prices",
        }
    }
}
