//! One entry of the pack: candidates in order, each with its evidence.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use regex::{Captures, Regex};
use scraper::{ElementRef, Selector};
use serde::{Deserialize, Serialize};

/// How well a candidate is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
pub enum Grade {
    /// Seen in a real capture, or in the site's own script as served.
    A,
    /// From code or notes that evidently ran against the live site, or from its help pages.
    B,
    /// Our inference.
    C,
}

/// A candidate as written in TOML: exactly one of the first four fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    css: Option<String>,
    pattern: Option<String>,
    path: Option<String>,
    name: Option<String>,
    grade: Grade,
    seen: String,
}

#[derive(Debug)]
enum Compiled {
    Css(Selector),
    /// Compiled for good only when it is first used: all of them would be a third of our memory.
    Pattern(OnceLock<Regex>),
    Path,
    Name,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Candidate {
    text: String,
    compiled: Arc<Compiled>,
    pub grade: Grade,
    pub seen: String,
    pub is_override: bool,
    /// It has matched something since the pack was loaded, which is how `doctor` knows.
    matched: AtomicBool,
}

impl TryFrom<Written> for Candidate {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        if written.seen.trim().is_empty() {
            return Err("`seen` must say where this was seen".into());
        }
        let (compiled, text) = match (written.css, written.pattern, written.path, written.name) {
            (Some(css), None, None, None) => {
                let selector = Selector::parse(&css).map_err(|_| format!("{css:?} is not a CSS selector"))?;
                (Compiled::Css(selector), css)
            }
            (None, Some(pattern), None, None) => (Compiled::Pattern(OnceLock::new()), pattern),
            (None, None, Some(path), None) if path.starts_with('/') => (Compiled::Path, path),
            (None, None, None, Some(name)) => (Compiled::Name, name),
            _ => {
                return Err(
                    "give exactly one of `css`, `pattern`, `path` (starting with /) and `name`".into()
                );
            }
        };
        Ok(Self {
            text,
            compiled: Arc::new(compiled),
            grade: written.grade,
            seen: written.seen,
            is_override: false,
            matched: AtomicBool::default(),
        })
    }
}

impl Candidate {
    /// A copy that has matched nothing yet.
    pub(super) fn afresh(&self) -> Self {
        let (text, compiled, seen) = (self.text.clone(), self.compiled.clone(), self.seen.clone());
        Self { text, compiled, seen, matched: AtomicBool::default(), ..*self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The field that it is written in.
    pub fn kind(&self) -> &'static str {
        match *self.compiled {
            Compiled::Css(_) => "css",
            Compiled::Pattern(_) => "pattern",
            Compiled::Path => "path",
            Compiled::Name => "name",
        }
    }

    /// The `{placeholders}` that the code fills.
    pub(super) fn placeholders(&self) -> impl Iterator<Item = &str> {
        let text = if matches!(*self.compiled, Compiled::Pattern(_)) { "" } else { &self.text };
        text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
    }

    /// The named groups that the code reads.
    pub(super) fn groups(&self) -> Vec<&str> {
        self.pattern().into_iter().flat_map(|pattern| pattern.capture_names().flatten()).collect()
    }

    fn pattern(&self) -> Option<&Regex> {
        let Compiled::Pattern(pattern) = &*self.compiled else { return None };
        Some(pattern.get_or_init(|| {
            Regex::new(&self.text)
                .expect("an override is checked when it is loaded, and the built-in pack by a test")
        }))
    }

    fn note(&self, has_matched: bool) -> bool {
        if has_matched {
            self.matched.store(true, Relaxed);
        }
        has_matched
    }

    fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.pattern()?.captures(text).filter(|_| self.note(true))
    }
}

#[derive(Debug)]
pub struct Entry {
    /// `group.entry`, as errors print it.
    pub name: String,
    pub candidates: Vec<Candidate>,
}

impl Entry {
    /// Records that the browser found, or went to, the candidate at this place.
    pub fn note_match(&self, candidate: usize) {
        self.candidates[candidate].note(true);
    }

    /// The first candidate that has matched anything since the pack was loaded, and its place.
    pub fn matched(&self) -> Option<(usize, &Candidate)> {
        self.candidates.iter().enumerate().find(|(_, candidate)| candidate.matched.load(Relaxed))
    }

    /// Each candidate as written.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.candidates.iter().map(|candidate| candidate.text.as_str())
    }

    /// Each candidate with its `{placeholders}` filled. Pass only checked ids and dates.
    pub fn filled(&self, values: &[(&str, &str)]) -> Vec<String> {
        let fill = |text: &str| {
            values
                .iter()
                .fold(text.to_owned(), |text, (key, value)| text.replace(&format!("{{{key}}}"), value))
        };
        self.texts().map(fill).collect()
    }

    /// Whether any candidate is exactly `text`.
    pub fn names(&self, text: &str) -> bool {
        self.candidates.iter().any(|candidate| candidate.note(candidate.text == text))
    }

    /// The elements under `scope` that the first matching `css` candidate finds.
    pub fn select<'a>(&self, scope: ElementRef<'a>) -> Vec<ElementRef<'a>> {
        self.candidates
            .iter()
            .find_map(|candidate| match &*candidate.compiled {
                Compiled::Css(selector) => Some(scope.select(selector).collect::<Vec<_>>())
                    .filter(|found| candidate.note(!found.is_empty())),
                _ => None,
            })
            .unwrap_or_default()
    }

    /// The groups of the first `pattern` candidate that matches `text`.
    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.every_capture(text).next()
    }

    /// The groups of every `pattern` candidate that matches `text`, for when languages compete.
    pub fn every_capture<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        self.candidates.iter().filter_map(move |candidate| candidate.captures(text))
    }

    /// The parts of `text` between the matches of every `pattern` candidate.
    pub fn split<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.candidates.iter().fold(vec![text], |parts, candidate| match candidate.pattern() {
            Some(pattern) if candidate.note(pattern.is_match(text)) => {
                parts.into_iter().flat_map(|part| pattern.split(part)).collect()
            }
            _ => parts,
        })
    }

    /// Whether one of the overrides among the `pattern` candidates matches `text`.
    pub fn is_overridden_as(&self, text: &str) -> bool {
        self.candidates.iter().any(|candidate| candidate.is_override && candidate.captures(text).is_some())
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.captures(text).is_some()
    }
}
