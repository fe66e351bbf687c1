//! The words by which a message is found. Both databases get them ready-made, so both find the same.

use crate::domain::plain_words;

const LONGEST_WORD: usize = 40;
const EXCERPT_WORDS: (usize, usize) = (8, 32);
const EXCERPT_CHARS: usize = 300;

/// In lower case and without accents. In a script that has no spaces, each sign is a word.
pub fn search_words(text: &str) -> Vec<String> {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let spaced = |c: char| if is_unspaced(c) { vec![' ', c, ' '] } else { vec![c] };
    let words = plain_words(&String::from_iter(text.chars().flat_map(spaced)));
    words
        .iter()
        .map(|word| word.chars().filter(|c| c.is_alphanumeric()).take(LONGEST_WORD).collect())
        .collect()
}

/// The part of `text` around the first word that begins with one of `wanted`, if there is one.
pub fn passage(text: &str, wanted: &[String]) -> Option<String> {
    let parts = Vec::from_iter(text.split_whitespace());
    let is_wanted = |word: &String| wanted.iter().any(|start| word.starts_with(start));
    let found = parts.iter().position(|part| search_words(part).iter().any(is_wanted))?;
    let start = found.saturating_sub(EXCERPT_WORDS.0);
    let rest = parts[start..].join(" ");
    let shown = parts[start..parts.len().min(start + EXCERPT_WORDS.1)].join(" ");
    let shown: String = shown.chars().take(EXCERPT_CHARS).collect();
    Some(format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if shown == rest { "" } else { "…" }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_whatever_its_case_accents_or_script() {
        assert_eq!(search_words(" CAFÉ's \"wi-fi\"* 駐車場"), ["cafe", "s", "wi", "fi", "駐", "車", "場"]);
        let long = format!("{}Is there Parking? {}", "so ".repeat(20), "well ".repeat(40));
        let found = passage(&long, &search_words("park")).unwrap();
        assert!(
            found.starts_with("…so") && found.contains("Parking?") && found.ends_with("well…"),
            "{found}"
        );
        assert_eq!(passage("No sparks", &search_words("park")), None);
    }
}
