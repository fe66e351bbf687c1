//! Plain columns for people.

use chrono::{DateTime, Local, Utc};
use console::{Alignment, Style, measure_text_width, pad_str};

use super::terminal;
use crate::domain::harmless;

/// The columns whose words have a colour.
const TONED: [&str; 3] = ["STATE", "STATUS", "RESULT"];

pub fn print<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows = rows.into_iter().map(|row| row.map(|cell| harmless(&cell)));
    let rows: Vec<_> = [headings.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or_default()
    });
    for (line, row) in rows.iter().enumerate() {
        let cell = |(column, text): (usize, &String)| {
            let style = match line {
                0 => Style::new().bold(),
                _ if TONED.contains(&headings[column]) => terminal::tone(text),
                _ => Style::new(),
            };
            pad_str(&style.apply_to(text).to_string(), widths[column], Alignment::Left, None).into_owned()
        };
        let cells: Vec<_> = row.iter().enumerate().map(cell).collect();
        if terminal::raw(format!("{}\n", cells.join("  ").trim_end()).as_bytes()).is_err() {
            return;
        }
    }
    if rows.len() == 1 {
        terminal::note("(none)");
    }
}

/// On one line, and no longer than a column should be.
pub fn excerpt(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(70) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// A dash stands for nothing.
pub fn cell(value: &Option<impl ToString>) -> String {
    value.as_ref().map_or("-".into(), ToString::to_string)
}

/// On this computer's clock.
pub fn moment(at: impl Into<Option<DateTime<Utc>>>) -> String {
    cell(&at.into().map(|at| at.with_timezone(&Local).format("%F %R")))
}
