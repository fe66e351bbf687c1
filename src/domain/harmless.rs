//! Text that a guest, a file or a server wrote, made unable to steer a terminal.

/// Control characters, and those that reverse the direction of what follows.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with whatever steers written out as JSON would write it.
pub fn harmless(text: &str) -> String {
    text.chars().map(|c| if steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

pub fn harmless_lines(text: &str) -> String {
    text.split('\n').map(harmless).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_written_out_and_json_keeps_its_value() {
        let text = "é\u{1b}[2J\u{9b}1m\r\u{202e}\n";
        assert_eq!(harmless(text), r"é\u001b[2J\u009b1m\u000d\u202e\u000a");
        let value = serde_json::json!({ "name": text });
        let printed = harmless_lines(&format!("{value:#}"));
        assert!(!printed.replace('\n', "").contains(steers), "{printed}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&printed).unwrap(), value);
    }
}
