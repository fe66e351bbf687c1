//! The simplest selector that tells some elements from all others, by what is likely to last. It holds no class,
//! nothing that looks generated, no number, nobody's name and no passing state.

use std::collections::BTreeSet;

use super::sketch::{Node, Sketch};

const MOST_CLUES: usize = 3;
/// Attributes whose values name an element, beside `data-*`.
const HOOKS: [&str; 7] =
    ["id", "name", "for", "href", "aria-describedby", "aria-controls", "aria-labelledby"];
const LABELS: [&str; 3] = ["aria-label", "placeholder", "aria-placeholder"];
const TRAITS: [&str; 4] = ["role", "type", "inputmode", "aria-multiline"];
/// Attributes that stay, whatever they hold at the moment.
const STAYING: [&str; 6] =
    ["tabindex", "contenteditable", "aria-current", "aria-selected", "aria-checked", "aria-label"];

pub struct Wanted<'a> {
    pub nodes: &'a [usize],
    /// What else it may match.
    pub tolerated: &'a dyn Fn(usize) -> bool,
    /// It must hold a hook or a label of the element's own, so that it cannot come to mean a neighbour.
    pub by_name: bool,
}

impl<'a> Wanted<'a> {
    pub fn exactly(nodes: &'a [usize]) -> Self {
        Self { nodes, tolerated: &|_| false, by_name: false }
    }
}

/// One thing that is true of an element.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Test {
    Tag(String),
    Has(String),
    Is(String, String),
    Starts(String, String),
}

impl Test {
    fn holds(&self, node: &Node) -> bool {
        match self {
            Self::Tag(tag) => node.tag == *tag,
            Self::Has(name) => node.attributes.contains_key(name),
            Self::Is(name, value) => node.attribute(name) == value,
            Self::Starts(name, start) => node.attribute(name).starts_with(start),
        }
    }

    fn css(&self) -> String {
        match self {
            Self::Tag(tag) => tag.clone(),
            Self::Has(name) => format!("[{name}]"),
            Self::Is(name, value) => format!("[{name}=\"{value}\"]"),
            Self::Starts(name, start) => format!("[{name}^=\"{start}\"]"),
        }
    }

    fn is_a_name(&self) -> bool {
        matches!(self, Self::Is(name, _) | Self::Starts(name, _) if !TRAITS.contains(&&**name))
    }

    /// A hook outlasts a label, which changes with the language too.
    fn cost(&self) -> u32 {
        match self {
            Self::Is(name, _) | Self::Starts(name, _) if name.starts_with("data-") || name == "id" => 2,
            Self::Is(..) | Self::Starts(..) => 3,
            Self::Tag(tag) if ["div", "span"].contains(&&**tag) => 5,
            Self::Has(_) | Self::Tag(_) => 4,
        }
    }
}

/// Which element a test is true of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Of {
    Itself,
    Ancestor,
    Parent,
    Descendant,
}

struct Clue {
    /// What is added to the element's own part of the selector.
    css: String,
    /// What may stand in front of that part instead.
    front: Option<String>,
    cost: u32,
    /// The places among the rivals of those that it rules out.
    excludes: BTreeSet<usize>,
}

impl Sketch {
    pub fn selector(&self, wanted: &Wanted) -> Option<String> {
        let first = &self.nodes[*wanted.nodes.first()?];
        let generated = self.generated_attributes();
        let is_shared = |test: &Test| wanted.nodes.iter().all(|node| test.holds(&self.nodes[*node]));
        let own = Vec::from_iter(self.tests(first, &generated).into_iter().filter(is_shared));
        let role = own.iter().find(|test| matches!(test, Test::Is(name, _) if name == "role"));
        let kind = role.or(own.iter().find(|test| matches!(test, Test::Tag(_))))?;
        let bases = match wanted.by_name {
            true => own.iter().filter(|test| test.is_a_name()).map(|name| vec![kind, name]).collect(),
            false => vec![vec![kind]],
        };
        let found = bases.into_iter().filter_map(|base| {
            let is_rival = |node: &usize| {
                base.iter().all(|test| test.holds(&self.nodes[*node]))
                    && !wanted.nodes.contains(node)
                    && !(wanted.tolerated)(*node)
            };
            let rivals = Vec::from_iter((0..self.nodes.len()).filter(is_rival));
            let clues = self.clues(wanted.nodes, &rivals, &generated);
            let (cost, chosen) = cheapest(&clues, &(0..rivals.len()).collect(), MOST_CLUES, u32::MAX)?;
            Some((cost + base.iter().map(|test| test.cost()).sum::<u32>(), written(&base, &chosen)))
        });
        found.min().map(|(_, css)| css)
    }

    /// What is true of all `nodes` and not of every rival, or the other way round.
    fn clues(&self, nodes: &[usize], rivals: &[usize], generated: &BTreeSet<&str>) -> Vec<Clue> {
        let mut facts = BTreeSet::new();
        for &node in nodes.iter().take(1).chain(rivals.iter().step_by(rivals.len() / 8 + 1)) {
            let above = self.outwards(node).skip(1);
            let related = (above.take(1).map(|parent| (Of::Parent, parent)))
                .chain(self.outwards(node).skip(1).map(|above| (Of::Ancestor, above)))
                .chain(self.under(node).skip(1).take(60).map(|below| (Of::Descendant, below)));
            for (of, other) in related.chain([(Of::Itself, node)]) {
                facts.extend(self.tests(&self.nodes[other], generated).into_iter().map(|test| (of, test)));
            }
        }
        let clue = |css: String, front, cost, is_true: &dyn Fn(usize) -> bool| {
            let says = is_true(nodes[0]);
            let excludes =
                BTreeSet::from_iter((0..rivals.len()).filter(|rival| is_true(rivals[*rival]) != says));
            (!excludes.is_empty() && nodes.iter().all(|node| is_true(*node) == says)).then(|| match says {
                true => Clue { css, front, cost, excludes },
                false => Clue { css: format!(":not({css})"), front: None, cost: cost + 3, excludes },
            })
        };
        let mut clues = Vec::from_iter(facts.into_iter().filter_map(|(of, test)| {
            let (css, holds) = (test.css(), |node: usize| test.holds(&self.nodes[node]));
            let parent = |node: usize| self.nodes[node].parent;
            match of {
                Of::Itself if matches!(test, Test::Tag(_)) => {
                    clue(format!(":is({css})"), None, test.cost(), &holds)
                }
                Of::Itself => clue(css, None, test.cost(), &holds),
                Of::Ancestor => {
                    clue(format!(":is({css} *)"), Some(format!("{css} ")), test.cost() + 1, &|node| {
                        self.outwards(node).skip(1).any(holds)
                    })
                }
                Of::Parent => {
                    clue(format!(":is({css} > *)"), Some(format!("{css} > ")), test.cost() + 2, &|node| {
                        parent(node).is_some_and(holds)
                    })
                }
                Of::Descendant => clue(format!(":has({css})"), None, test.cost() + 3, &|node| {
                    self.under(node).skip(1).any(holds)
                }),
            }
        }));
        let is_last = |node: usize| {
            self.nodes[node].parent.is_some_and(|parent| self.under(parent).end == self.under(node).end)
        };
        clues.extend(clue(":first-child".into(), None, 9, &|node| {
            self.nodes[node].parent == node.checked_sub(1)
        }));
        clues.extend(clue(":last-child".into(), None, 9, &is_last));
        clues.extend(clue(":has(*)".into(), None, 8, &|node| self.under(node).len() > 1));
        clues.sort_by_key(|clue| clue.cost);
        let mut seen = BTreeSet::new();
        clues.retain(|clue| seen.insert(clue.excludes.clone()));
        clues
    }

    fn tests(&self, node: &Node, generated: &BTreeSet<&str>) -> Vec<Test> {
        let mut tests = Vec::from_iter(is_plain_name(&node.tag).then(|| Test::Tag(node.tag.clone())));
        for (name, value) in
            node.attributes.iter().filter(|(name, _)| is_plain_name(name) && !generated.contains(&***name))
        {
            let is_data = name.starts_with("data-");
            let is_a_choice =
                name == "value" && (node.attribute("type") == "radio" || node.attribute("role") == "radio");
            let is_a_state = is_data
                && ["true", "false", "open", "closed", "on", "off", "active", "selected"].contains(&&**value);
            if is_data || STAYING.contains(&&**name) {
                tests.push(Test::Has(name.clone()));
            }
            if is_data && !is_a_state
                || is_a_choice
                || [&HOOKS[..], &LABELS, &TRAITS].concat().contains(&&**name)
            {
                match lasting_part(value, &self.private_words) {
                    "" => {}
                    whole if whole == value && whole.len() <= 60 => {
                        tests.push(Test::Is(name.clone(), value.clone()))
                    }
                    start if (4..=60).contains(&start.len()) => {
                        tests.push(Test::Starts(name.clone(), start.into()))
                    }
                    _ => {}
                }
            }
        }
        tests
    }

    /// A hash may happen to spell a word, so an attribute is judged by all that it holds on the page.
    fn generated_attributes(&self) -> BTreeSet<&str> {
        let all = BTreeSet::from_iter(self.nodes.iter().flat_map(|node| &node.attributes));
        let is_generated = |name: &&str| {
            let values = || all.iter().filter(|(other, _)| other == name).map(|(_, value)| &***value);
            let hashes =
                values().filter(|value| value.chars().all(char::is_alphanumeric) && looks_generated(value));
            hashes.filter(|value| value.contains(char::is_alphabetic)).count() * 2 > values().count()
        };
        BTreeSet::from_iter(all.iter().map(|(name, _)| &***name)).into_iter().filter(is_generated).collect()
    }
}

fn is_plain_name(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_lowercase() || c == '-') || matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

fn looks_generated(word: &str) -> bool {
    let mut consonants = word.split(|c: char| !c.is_ascii_lowercase() || "aeiouy".contains(c));
    word.contains(|c: char| c.is_numeric()) || consonants.any(|run| run.len() > 5)
}

/// `value` up to its first number, hash or name, and up to anything that would need escaping.
fn lasting_part<'a>(value: &'a str, private_words: &BTreeSet<String>) -> &'a str {
    let mut end = 0;
    for piece in value.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let needs_escaping = piece.contains(|c: char| c.is_control() || "\"\\{}".contains(c));
        if needs_escaping || looks_generated(word) || private_words.contains(&word.to_lowercase()) {
            break;
        }
        end += piece.len();
    }
    &value[..end]
}

/// The clues of the least cost, below `limit`, that between them rule out every rival that is `left`.
fn cheapest<'a>(
    clues: &'a [Clue],
    left: &BTreeSet<usize>,
    most: usize,
    mut limit: u32,
) -> Option<(u32, Vec<&'a Clue>)> {
    let Some(rival) = left.first() else { return Some((0, Vec::new())) };
    let mut best = None;
    for clue in clues.iter().filter(|clue| most > 0 && clue.excludes.contains(rival)).take(12) {
        if clue.cost < limit
            && let Some((cost, rest)) = cheapest(clues, &(left - &clue.excludes), most - 1, limit - clue.cost)
        {
            limit = cost + clue.cost;
            best = Some((limit, [vec![clue], rest].concat()));
        }
    }
    best
}

fn written(base: &[&Test], clues: &[&Clue]) -> String {
    let front = clues.iter().position(|clue| clue.front.is_some());
    let rest =
        clues.iter().enumerate().filter(|(place, _)| Some(*place) != front).map(|(_, clue)| clue.css.clone());
    let front = front.and_then(|place| clues[place].front.clone());
    front.into_iter().chain(base.iter().map(|test| test.css())).chain(rest).collect()
}
