//! Plain columns for people.

use std::io::{self, Write};

use super::terminal::harmless;

pub fn print<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows = rows.into_iter().map(|row| row.map(|cell| harmless(&cell)));
    let rows: Vec<_> = [headings.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default()
    });
    for row in rows {
        let cells: Vec<_> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        // Not `println!`, which panics once `head` has seen enough.
        if writeln!(io::stdout(), "{}", cells.join("  ").trim_end()).is_err() {
            return;
        }
    }
}
