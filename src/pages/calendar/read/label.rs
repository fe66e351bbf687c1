//! A grid cell's hidden label: title, date, marks, the host's note, and a closing phrase.
//!
//! The title and the note are free text and can hold any of the marks. So the title is cut off, and
//! only the items straight after the date count.

use crate::selectors::Pack;

/// What all of a row's labels begin with. It takes two to tell, since only the date must differ.
pub fn title<'a>(labels: &[&'a str]) -> Option<&'a str> {
    let (first, others) = labels.split_first()?;
    let shared = |other: &&str| first.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let shared = others.iter().map(shared).min()?;
    let end = first.as_bytes()[..shared].windows(2).rposition(|pair| pair == b", ")?;
    Some(&first[..end])
}

/// The items that follow the date. `None` for a cell that is still loading.
pub fn items<'a>(
    pack: &Pack,
    label: &'a str,
    title: &str,
) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let rest = label.strip_prefix(title).unwrap_or(label);
    Some(pack.entry("grid.label_items").captures(rest)?.name("items")?.as_str().split(", "))
}

/// Whether the label marks its night as selected. `None` in a language that we have no words for.
pub fn is_selected(pack: &Pack, label: &str, title: &str) -> Option<bool> {
    pack.entry("grid.label_end").captures(label)?;
    Some(pack.entry("grid.selected").is_match(items(pack, label, title)?.next()?))
}

/// Whether the label says that its night is unavailable. `None` in a language that we have no words for.
pub fn is_unavailable(pack: &Pack, label: &str, title: &str) -> Option<bool> {
    pack.entry("grid.label_end").captures(label)?;
    let mut items = items(pack, label, title)?.peekable();
    items.next_if(|item| pack.entry("grid.selected").is_match(item));
    Some(pack.entry("calendar.unavailable").is_match(items.next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_title_or_note_can_imitate_a_mark() {
        let pack = Pack::built_in();
        let bits =
            ["Unavailable", "Selected", "June 16, 2027", "Select as end date.", "Views", "é", ",", "2026"];
        let languages = [
            (["June 16, 2027", "June 17, 2027"], "Selected", "Unavailable", "Select as start date."),
            (["16 June 2027", "17 June 2027"], "Selected", "Unavailable", "Select as end date."),
            (
                ["16 juin 2027", "1 juillet 2027"],
                "Sélectionné",
                "Non disponible",
                "Définir comme date de début.",
            ),
            (
                ["16. Juni 2027", "17. Juni 2027"],
                "Ausgewählt",
                "Nicht verfügbar",
                "Als Startdatum auswählen.",
            ),
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let mut free_text =
                || (0..3).map(|_| bits[random.usize(..bits.len())]).collect::<Vec<_>>().join(", ");
            let (name, note) = (free_text(), format!("note: {}", free_text()));
            let (dates, selected, unavailable, end) = languages[random.usize(..languages.len())];
            let marks = (random.bool(), random.bool());
            let labels = dates.map(|date| {
                let parts =
                    [Some(&*name), Some(date), marks.0.then_some(selected), marks.1.then_some(unavailable)];
                parts.into_iter().flatten().chain([&*note, end]).collect::<Vec<_>>().join(", ")
            });
            assert_eq!(title(&[&labels[0], &labels[1]]), Some(&*name));
            let read = (is_selected(&pack, &labels[0], &name), is_unavailable(&pack, &labels[0], &name));
            assert_eq!(read, (Some(marks.0), Some(marks.1)), "{}", labels[0]);
        }
    }

    #[test]
    fn any_two_days_give_the_title_and_the_marks() {
        let (pack, mut random) = (Pack::built_in(), fastrand::Rng::with_seed(4));
        let start = chrono::NaiveDate::from_ymd_opt(2026, 1, 1).unwrap();
        for _ in 0..1000 {
            let first = start + chrono::Days::new(random.u64(..3000));
            let second = first + chrono::Days::new(random.u64(1..60));
            let form = random.choice(["%B %-d, %Y", "%-d %B %Y"]).unwrap();
            let name = random.choice(["Loft", "Loft, May 1", "Flat 2, 2026", "海, Unavailable"]).unwrap();
            let days = [(first, random.bool()), (second, random.bool())];
            let labels = days.map(|(day, blocked)| {
                let mark = if blocked { "Unavailable, " } else { "" };
                format!("{name}, {}, {mark}Select as start date.", day.format(form))
            });
            assert_eq!(title(&[&labels[0], &labels[1]]), Some(name), "{labels:?}");
            for (label, (_, blocked)) in labels.iter().zip(days) {
                assert_eq!(is_unavailable(&pack, label, name), Some(blocked), "{label}");
            }
        }
    }

    #[test]
    fn a_label_in_another_language_marks_nothing() {
        let label = "Casa, 17 giugno 2027, Non disponibile, Seleziona come data di inizio.";
        assert_eq!(is_unavailable(&Pack::built_in(), label, "Casa"), None);
    }
}
