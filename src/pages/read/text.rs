//! Text as the pack's patterns expect it.

/// `text` on one line, with single plain spaces and without the direction marks that wrap names.
pub fn plain(text: &str) -> String {
    let is_mark =
        |c| matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(is_mark, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn non_empty(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}
