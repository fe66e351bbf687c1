//! A page as a flat list of elements, in which to look for what the responses say.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

use serde::Deserialize;
use serde_json::Value;

use crate::{
    browser::{Handle, Script},
    pages::{Visit, error::Result, visit::between_documents},
};

const SKETCH: Script = Script(include_str!("../scripts/sketch.js"));

#[derive(Debug, Deserialize)]
pub struct Node {
    pub parent: Option<usize>,
    pub tag: String,
    pub attributes: BTreeMap<String, String>,
    /// Without its children's.
    pub text: String,
    pub has_box: bool,
    pub handle: Option<Handle>,
}

impl Node {
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    pub fn takes_a_press(&self) -> bool {
        ["a", "button"].contains(&&*self.tag)
            || ["link", "button", "option"].contains(&self.attribute("role"))
    }
}

/// An element is known by its place in `nodes`, where it is followed by all that it holds.
pub struct Sketch {
    pub nodes: Vec<Node>,
    /// In lower case.
    pub(super) private_words: BTreeSet<String>,
    ends: Vec<usize>,
    /// Every label and text, and where each element's begins.
    gist: (String, Vec<usize>),
}

impl Sketch {
    pub async fn of(visit: &Visit, private: &[String]) -> Result<Self> {
        Ok(Self::new(between_documents(visit.tab.run(SKETCH, Value::Null).await)?, private))
    }

    pub(super) fn new(nodes: Vec<Node>, private: &[String]) -> Self {
        let mut ends = Vec::from_iter(1..=nodes.len());
        for (place, node) in nodes.iter().enumerate().rev() {
            node.parent.inspect(|parent| ends[*parent] = ends[*parent].max(ends[place]));
        }
        let (mut all, mut starts) = (String::new(), vec![0]);
        for node in &nodes {
            all.extend([node.attribute("aria-label"), &node.text].map(gist));
            starts.push(all.len());
        }
        // Where a name has capitals, its small words, such as "by the", are anybody's.
        let private_words = private.iter().flat_map(|text| {
            let is_own =
                |word: &&str| !word.starts_with(char::is_lowercase) || !text.contains(char::is_uppercase);
            words_of(text).filter(is_own).map(str::to_lowercase)
        });
        Self { nodes, private_words: private_words.collect(), ends, gist: (all, starts) }
    }

    /// Whether a control's name goes on to name a guest or a listing.
    pub fn names_someone(&self, name: &str) -> bool {
        let mut names = words_of(name).skip(1).filter(|word| !word.starts_with(char::is_lowercase));
        names.any(|word| {
            word.contains(char::is_alphabetic) && self.private_words.contains(&word.to_lowercase())
        })
    }

    /// The element, and all that it holds.
    pub fn under(&self, node: usize) -> Range<usize> {
        node..self.ends[node]
    }

    /// The element, and then its ancestors.
    pub fn outwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// The [`gist`] of all that an element shows or says.
    pub fn says(&self, node: usize) -> &str {
        let (all, starts) = &self.gist;
        &all[starts[node]..starts[self.ends[node]]]
    }

    /// The drawn elements in sets that have the same tags and roles from the root down, as the rows of a list
    /// do. A set comes before those that lie inside it.
    pub fn kinds(&self) -> Vec<Vec<usize>> {
        let (mut known, mut kind_of, mut kinds) = (HashMap::new(), Vec::new(), Vec::<Vec<usize>>::new());
        for (place, node) in self.nodes.iter().enumerate() {
            let key = (node.parent.map(|parent| kind_of[parent]), &node.tag, node.attribute("role"));
            let kind = *known.entry(key).or_insert(kinds.len());
            kinds.resize_with(known.len(), Vec::new);
            kinds[kind].extend(node.has_box.then_some(place));
            kind_of.push(kind);
        }
        kinds.retain(|kind| !kind.is_empty());
        kinds
    }

    /// The kinds whose members say the most of `told`, one each and in order, provided that is `least` or more.
    pub fn kinds_saying(&self, told: &[Vec<String>], least: usize) -> Vec<Vec<usize>> {
        let count =
            |kind: &[usize]| paired(&Vec::from_iter(kind.iter().map(|node| self.says(*node))), told).len();
        let kinds = self.kinds().into_iter().filter(|kind| kind.len() >= least);
        let counted = Vec::from_iter(kinds.map(|kind| (count(&kind), kind)));
        let most = counted.iter().map(|(count, _)| *count).max().unwrap_or_default();
        counted.into_iter().filter(|(count, _)| *count >= least.max(most)).map(|(_, kind)| kind).collect()
    }
}

/// Only the letters and digits, in lower case: a page adds its own spaces and full stops.
pub fn gist(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The places of the most `rows` that each hold every part of one of `told`, in its order or in reverse.
pub fn paired(rows: &[impl AsRef<str>], told: &[Vec<String>]) -> Vec<usize> {
    let held =
        |row: &str| Vec::from_iter(told.iter().map(|parts| parts.iter().all(|part| row.contains(part))));
    let holds = Vec::from_iter(rows.iter().map(|row| held(row.as_ref())));
    let longest = |order: Vec<usize>| {
        // The best pairing so far that uses only the first so many of `told`.
        let mut best = vec![Vec::new(); order.len() + 1];
        for (row, holds) in holds.iter().enumerate().filter(|(_, holds)| holds.contains(&true)) {
            let before = best.clone();
            for (step, item) in order.iter().enumerate() {
                if holds[*item] && before[step].len() >= best[step + 1].len() {
                    best[step + 1] = [&before[step][..], &[row]].concat();
                }
                if best[step].len() > best[step + 1].len() {
                    best[step + 1] = best[step].clone();
                }
            }
        }
        best.pop().unwrap_or_default()
    };
    let (forwards, backwards) =
        (longest((0..told.len()).collect()), longest((0..told.len()).rev().collect()));
    if backwards.len() > forwards.len() { backwards } else { forwards }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
