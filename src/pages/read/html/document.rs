//! Parsing HTML within limits. The parser's work grows with the square of the depth, and of a tag's attributes.

use std::sync::LazyLock;

use html5ever::{ParseOpts, parse_document, tendril::TendrilSink};
use regex::Regex;
use scraper::{Html, HtmlTreeSink};

use crate::pages::Unreadable;

/// Chrome's own parser nests no deeper.
const DEEPEST: usize = 512;
const MOST_NODES: usize = 1_000_000;
const MOST_ATTRIBUTES: usize = 512;
/// How many bytes are parsed between two checks.
const PIECE: usize = 2048;

/// A tag, or a stretch in which `<` opens none.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let ignored = r"<!--.*?(?:-->|\z)|<script[ >].*?(?:</script|\z)|<style[ >].*?(?:</style|\z)";
    let tag = r#"</?[a-z](?:=[ \n]*"[^"]*"?|=[ \n]*'[^']*'?|[^>])*"#;
    Regex::new(&format!("(?is){ignored}|{tag}")).expect("a valid pattern")
});
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[^\s/=]+(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|\S*))?"#).expect("a valid pattern")
});

/// A whole page or a fragment, as a browser would build it.
pub fn document(html: &str) -> Result<Html, Unreadable> {
    if MARKUP.find_iter(html).any(|markup| is_a_crowded_tag(markup.as_str())) {
        return Err(Unreadable::past_limit(format!("a tag has more than {MOST_ATTRIBUTES} attributes")));
    }
    let mut parser = parse_document(HtmlTreeSink::new(Html::new_document()), ParseOpts::default());
    let (mut rest, mut checked) = (html, 0);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.ceil_char_boundary(PIECE));
        parser.process(piece.into());
        let page = parser.tokenizer.sink.sink.0.borrow();
        let count = page.tree.nodes().len();
        if count > MOST_NODES {
            return Err(Unreadable::past_limit(format!("the HTML has more than {MOST_NODES} nodes")));
        }
        let mut new = page.tree.nodes().rev().take(count - checked);
        if new.any(|node| node.value().is_element() && node.ancestors().nth(DEEPEST).is_some()) {
            return Err(Unreadable::past_limit(format!("the HTML nests more than {DEEPEST} deep")));
        }
        checked = count;
    }
    Ok(parser.finish())
}

fn is_a_crowded_tag(markup: &str) -> bool {
    let opens = |name: &str| markup.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    markup.len() > 2 * MOST_ATTRIBUTES
        && !["<!--", "<script", "<style"].into_iter().any(opens)
        // The first is the tag's name.
        && ATTRIBUTE.find_iter(&markup[1..]).nth(MOST_ATTRIBUTES + 1).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_at_a_limit_is_built_as_without_limits_and_one_past_it_is_refused() {
        let tag = |count| format!("<p {}>", String::from_iter((0..count).map(|n| format!("a{n}='>' "))));
        let words = "<b é and".repeat(2000);
        for html in [
            "<div>".repeat(DEEPEST - 2) + "text",
            tag(MOST_ATTRIBUTES),
            format!("<script>{words}</script><!--{words}--><p title=\"{words}\">"),
            "<p>日本&amp;é\r\n<li>unclosed".repeat(2000),
        ] {
            assert!(document(&html).unwrap().html() == Html::parse_document(&html).html());
        }
        for (html, limit) in [
            ("<div>".repeat(DEEPEST - 1), "512 deep"),
            ("<template>".repeat(DEEPEST), "512 deep"),
            (tag(MOST_ATTRIBUTES + 1), "512 attributes"),
            ("<br>a".repeat(MOST_NODES / 2), "1000000 nodes"),
        ] {
            assert!(document(&html).unwrap_err().problem.contains(limit), "{limit}");
        }
    }
}
