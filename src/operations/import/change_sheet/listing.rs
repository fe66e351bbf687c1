//! Which listing a cell means.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::domain::{Invalid, Listing, ListingId};

const MEND: &str = "format the column as text and enter the id again, or use the listing's name";
/// A spreadsheet keeps this many digits of a number.
const KEPT_DIGITS: usize = 15;

static SCIENTIFIC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[0-9](?:[.,][0-9]+)?[eE]\+?[0-9]+$").expect("a valid pattern"));
/// An id that was kept as text (`'7`, `="7"`) or formatted as a number (`41,730,211.00`).
static DRESSED_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:'|=")?([0-9]+(?:[ ,.'’][0-9]{3})*)(?:[.,]00?)?"?$"#).expect("a valid pattern")
});

/// Refuses what can mean no listing at all.
pub fn written(cell: &str) -> Result<String, Invalid> {
    if cell.is_empty() {
        Err(Invalid("listing is empty".into()))
    } else if SCIENTIFIC.is_match(cell) {
        Err(refusal(cell, &format!("is an id that a spreadsheet rounded to scientific notation; {MEND}")))
    } else {
        Ok(cell.to_owned())
    }
}

/// The listings that each id, title and nickname can mean.
pub struct Names<'a>(HashMap<String, Vec<&'a ListingId>>);

impl<'a> Names<'a> {
    pub fn of(listings: &'a [Listing]) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for listing in listings {
            let (Listing { listing_id, name, nickname, .. }, label) = (listing, listing.label());
            // The last two are how the gateway itself prints a listing.
            let with_id = format!("{label} #{listing_id}");
            for name in [listing_id.as_str(), name, &label, &with_id].into_iter().chain(nickname.as_deref()) {
                let ids = names.entry(key(name)).or_default();
                ids.push(listing_id);
                ids.dedup();
            }
        }
        Self(names)
    }

    pub fn find(&self, cell: &str) -> Result<ListingId, Invalid> {
        let digits = DRESSED_ID.captures(cell).map(|id| id[1].replace(|c: char| !c.is_ascii_digit(), ""));
        let found = self.0.get(&key(cell)).or_else(|| self.0.get(digits.as_ref()?));
        // In `Name #id` the id decides, since a title changes. But a name that was typed over must not be lost.
        if let (None, Some((name, id))) = (found, cell.rsplit_once('#'))
            && let Ok(id) = id.parse::<ListingId>()
            && self.0.get(id.as_str()).is_some_and(|ids| ids.contains(&&id))
        {
            return match self.0.get(&key(name)) {
                Some(named) if !named.contains(&&id) => {
                    Err(refusal(cell, "has one listing's name and another's id"))
                }
                _ => Ok(id),
            };
        }
        let why = match (found.map(Vec::as_slice), digits) {
            (Some([only]), _) => return Ok((*only).clone()),
            (Some(ids), _) => {
                let ids: Vec<_> = ids.iter().map(|id| id.as_str()).collect();
                format!(
                    "is ambiguous: it names the listings {}; give the id or a nickname",
                    ids.join(" and ")
                )
            }
            (None, Some(id)) if id.len() > KEPT_DIGITS && id.trim_end_matches('0').len() <= KEPT_DIGITS => {
                format!("is not one of this account's, and looks rounded by a spreadsheet; {MEND}")
            }
            (None, _) => "is neither the id nor the name of one of this account's listings".into(),
        };
        Err(refusal(cell, &why))
    }
}

fn refusal(cell: &str, why: &str) -> Invalid {
    Invalid(format!("listing {}", Invalid::value(cell, why)))
}

/// Without what typing or a spreadsheet's autocorrection changes.
fn key(name: &str) -> String {
    let name = name.nfkc().collect::<String>().to_lowercase();
    let name = name.replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace(['–', '—'], "-");
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}
