//! Parsing HTML within limits. The parser's work grows with the square of the depth, and of a tag's attributes.

use std::{cell::Cell, sync::LazyLock};

use html5ever::{
    TokenizerResult,
    buffer_queue::BufferQueue,
    tokenizer::{Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts},
    tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink},
};
use regex::Regex;
pub use scraper::Html;
use scraper::HtmlTreeSink;

use crate::pages::Unreadable;

/// Chrome's own parser nests no deeper.
const DEEPEST: usize = 512;
const MOST_NODES: usize = 1_000_000;
const MOST_ATTRIBUTES: usize = 512;
/// Nodes and attributes beyond one for each byte. Only unclosed tags, which the parser repeats, make that many.
const SPARE_PARTS: usize = 4096;
/// At most this many bytes are parsed between two checks.
const PIECE: usize = 2048;

/// A tag's name and one attribute, as the HTML standard divides them. `</>` is skipped without a token.
static TAG_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\A(?:</>)*</?[a-zA-Z][^\t\n\f\r />]*").expect("a valid pattern"));
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"\A[_/]*[^_/>][^_/>=]*(?:[_]*=[_]*(?:"[^"]*"?|'[^']*'?|[^_>]*))?"#;
    Regex::new(&pattern.replace('_', r"\t\n\f\r ")).expect("a valid pattern")
});

/// A whole page or a fragment, as a browser would build it.
pub fn document(html: &str) -> Result<Html, Unreadable> {
    // The tokenizer would drop the mark at the start of every piece.
    let html = html.strip_prefix('\u{feff}').unwrap_or(html);
    let options = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), TreeBuilderOpts::default());
    let (tokenizer, input) = (Tokenizer::new(Watched::new(builder), options), BufferQueue::default());
    let (watched, mut size) = (&tokenizer.sink, Size::default());
    // Only the tokenizer knows which `<` opens a tag, and it tells of a tag only at its end. So each piece
    // ends at a `<`, and if no token follows that for long, the attributes ahead are counted here.
    let (mut read, mut has_spoken, mut opened) = (0, true, None);
    for piece in pieces(html) {
        input.push_back(piece.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        read += piece.len();
        if watched.has_spoken.take() {
            (has_spoken, opened) = (true, None);
        }
        let long_open = opened.take_if(|start: &mut usize| read - *start > PIECE);
        if watched.is_crowded.get() || long_open.is_some_and(|start| opens_a_crowded_tag(&html[start..])) {
            return Err(Unreadable::past_limit(format!("a tag has more than {MOST_ATTRIBUTES} attributes")));
        }
        if has_spoken && piece.ends_with('<') {
            (has_spoken, opened) = (false, Some(read - 1));
        }
        size.check(&watched.builder.sink.0.borrow(), read)?;
    }
    tokenizer.end();
    Ok(tokenizer.sink.builder.sink.finish())
}

fn pieces(html: &str) -> impl Iterator<Item = &str> {
    html.split_inclusive('<').flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let piece;
            (piece, rest) = rest.split_at(rest.ceil_char_boundary(PIECE));
            (!piece.is_empty()).then_some(piece)
        })
    })
}

fn opens_a_crowded_tag(html: &str) -> bool {
    let name_end = TAG_NAME.find(html).map(|name| name.end());
    let mut ends = std::iter::successors(name_end, |&end| Some(end + ATTRIBUTE.find(&html[end..])?.end()));
    ends.nth(MOST_ATTRIBUTES + 1).is_some()
}

/// Passes tokens on to the tree's builder, and notes what they were.
struct Watched<Builder> {
    builder: Builder,
    has_spoken: Cell<bool>,
    is_crowded: Cell<bool>,
    /// The attributes of every `<html>` and `<body>`, which the builder gathers on the first.
    gathered: Cell<usize>,
}

impl<Builder> Watched<Builder> {
    fn new(builder: Builder) -> Self {
        Self { builder, has_spoken: Cell::new(false), is_crowded: Cell::new(false), gathered: Cell::new(0) }
    }
}

impl<Builder: TokenSink> TokenSink for Watched<Builder> {
    type Handle = Builder::Handle;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Self::Handle> {
        if !matches!(token, Token::ParseError(_)) {
            self.has_spoken.set(true);
        }
        if let Token::TagToken(tag) = &token {
            if matches!(&*tag.name, "html" | "body") {
                self.gathered.set(self.gathered.get() + tag.attrs.len());
            }
            if tag.attrs.len().max(self.gathered.get()) > MOST_ATTRIBUTES {
                self.is_crowded.set(true);
            }
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// What has been built and checked so far.
#[derive(Default)]
struct Size {
    nodes: usize,
    attributes: usize,
}

impl Size {
    fn check(&mut self, page: &Html, bytes_read: usize) -> Result<(), Unreadable> {
        let count = page.tree.nodes().len();
        if count > MOST_NODES {
            return Err(Unreadable::past_limit(format!("the HTML has more than {MOST_NODES} nodes")));
        }
        for node in page.tree.nodes().rev().take(count - self.nodes) {
            let Some(element) = node.value().as_element() else { continue };
            if node.ancestors().nth(DEEPEST).is_some() {
                return Err(Unreadable::past_limit(format!("the HTML nests more than {DEEPEST} deep")));
            }
            self.attributes += element.attrs.len();
        }
        self.nodes = count;
        if self.nodes + self.attributes > bytes_read + SPARE_PARTS {
            return Err(Unreadable::past_limit(
                "the HTML's unclosed tags make more nodes and attributes than it has bytes",
            ));
        }
        Ok(())
    }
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

    #[test]
    fn no_disguise_hides_a_crowded_tag_and_unclosed_tags_do_not_multiply() {
        // Without its `>` the tokenizer never tells of the tag, so only the count ahead can refuse it.
        let attributes = String::from_iter((0..2000).map(|n| format!(" a{n}")));
        for start in [
            "<scripted",
            "<script",
            "<style",
            "<textarea><!--</textarea><p",
            "<title><script></title><p",
            "<svg><style><p",
            "<svg><![CDATA[]]><p",
            "<script>a</script",
            "<!--><p",
            "\u{feff}</></><p",
            "&amp<<p",
            "<p a=b=\"",
            "<p =\"",
            "<p a=\t'>' b='<'",
        ] {
            let refusal = document(&format!("{start}{attributes}")).map(drop).expect_err(start);
            assert!(refusal.problem.contains("512 attributes"), "{start}");
        }
        for start in ["<textarea><p", "<!--<p", "<script\t><p", "<p title='<p", "<\u{feff}p"] {
            let html = format!("{start}{attributes}");
            assert!(document(&html).unwrap().html() == Html::parse_document(&html).html(), "{start}");
        }
        let bodies = String::from_iter((0..600).map(|n| format!("<body a{n}>")));
        assert!(document(&bodies).unwrap_err().problem.contains("512 attributes"));
        let bold = String::from_iter((0..400).map(|n| format!("<b id={n}>")));
        let repeated = format!("<p>{bold}{}", "<p>text".repeat(1000));
        assert!(document(&repeated).map(drop).unwrap_err().problem.contains("unclosed tags"));
    }
}
