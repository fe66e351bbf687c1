//! A grid cell's hidden label: title, date, marks, the host's note, and a closing phrase.

use super::response::Row;
use crate::selectors::Pack;

/// Whether the label marks its night as selected. `None` in a language that we have no words for.
///
/// The title and the note are free text and can hold any of the marks, so the title is cut off and
/// only the first item after the date counts.
pub fn is_selected(pack: &Pack, label: &str, row: &Row) -> Option<bool> {
    pack.entry("grid.label_end").captures(label)?;
    let titles = [Some(&row.listing.name), row.nickname.as_ref()].into_iter().flatten();
    let rest = titles
        .filter_map(|title| label.strip_prefix(title.trim()))
        .min_by_key(|rest| rest.len())
        .unwrap_or(label);
    let item = pack.entry("grid.label_first_item").captures(rest)?.name("item")?;
    Some(pack.entry("grid.selected").is_match(item.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Listing;

    #[test]
    fn a_title_or_a_note_cannot_imitate_the_mark() {
        let name = "Views, June 16, 2027, Selected";
        let listing =
            Listing { listing_id: "7".parse().unwrap(), name: name.into(), currency: "EUR".parse().unwrap() };
        let (pack, row) = (Pack::built_in(), Row { listing, nickname: None });
        let read = |rest: &str| is_selected(&pack, &format!("{name}, {rest}"), &row);
        assert_eq!(read("June 17, 2027, Select as start date."), Some(false));
        assert_eq!(
            read("June 17, 2027, Unavailable, since 2026, Selected, Select as start date."),
            Some(false)
        );
        assert_eq!(read("17 June 2027, Selected, Unavailable, Select as end date."), Some(true));
        assert_eq!(read("17 giugno 2027, Seleziona come data di inizio."), None);
    }
}
