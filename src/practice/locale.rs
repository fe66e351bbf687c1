//! The text that arrives already translated or formatted in the site's responses.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

use super::model::Stage;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub enum Locale {
    #[default]
    #[serde(rename = "en-US")]
    American,
    #[serde(rename = "en-GB")]
    British,
    #[serde(rename = "fr")]
    French,
    #[serde(rename = "de")]
    German,
    /// Stands for a language that the gateway has no words for. Only the pages' own labels have it.
    #[serde(rename = "it")]
    Italian,
}

impl Locale {
    pub fn pick<T>(self, english: T, french: T, german: T) -> T {
        match self {
            Self::American | Self::British | Self::Italian => english,
            Self::French => french,
            Self::German => german,
        }
    }

    /// A stay's status; with no stay, the thread is an inquiry.
    pub fn status(self, stage: Option<Stage>) -> &'static str {
        match stage {
            None if self == Self::British => "Enquiry",
            None => self.pick("Inquiry", "Demande d'information", "Anfrage"),
            Some(Stage::Requested) => self.pick("Request", "Demande", "Buchungsanfrage"),
            Some(Stage::Upcoming) => self.pick("Confirmed", "Confirmée", "Bestätigt"),
            Some(Stage::Current) => self.pick("Currently hosting", "Séjour en cours", "Aktueller Gast"),
            Some(Stage::JustLeft) => {
                self.pick("Review guest - Expires soon", "Ancien voyageur", "Früherer Gast")
            }
            Some(Stage::Past) => self.pick("Past guest", "Ancien voyageur", "Früherer Gast"),
            Some(Stage::Canceled) => {
                self.pick("Canceled by guest", "Annulée par le voyageur", "Vom Gast storniert")
            }
        }
    }

    pub fn day_and_month(self, date: NaiveDate) -> String {
        let months = self.pick(
            "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
            "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
            "Jan. Feb. März Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez.",
        );
        let month = months.split(' ').nth(date.month0() as usize).unwrap_or_default();
        let day = date.day();
        match self {
            Self::American => format!("{month} {day}"),
            Self::British if month == "Sep" => format!("{day} Sept"),
            Self::British | Self::French | Self::Italian => format!("{day} {month}"),
            Self::German => format!("{day}. {month}"),
        }
    }

    pub fn money(self, cents: u64, currency: &str) -> String {
        let symbol = if currency == "EUR" { '€' } else { '$' };
        let (group, point) = self.pick((',', '.'), ('\u{202f}', ','), ('.', ','));
        let digits = (cents / 100).to_string();
        let mut amount = String::new();
        for (index, digit) in digits.chars().enumerate() {
            if index > 0 && (digits.len() - index).is_multiple_of(3) {
                amount.push(group);
            }
            amount.push(digit);
        }
        let amount = format!("{amount}{point}{:02}", cents % 100);
        match self {
            Self::American | Self::British | Self::Italian => format!("{symbol}{amount}"),
            Self::French | Self::German => format!("{amount}\u{a0}{symbol}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_follows_the_locale() {
        assert_eq!(Locale::American.money(125_050, "USD"), "$1,250.50");
        assert_eq!(Locale::French.money(246_578, "EUR"), "2\u{202f}465,78\u{a0}€");
        assert_eq!(Locale::German.money(9_900, "EUR"), "99,00\u{a0}€");
    }
}
