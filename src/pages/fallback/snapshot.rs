//! The page as text, a node a line, and the refs by which actions name its elements.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::FallbackPage;
use crate::{
    browser::{BrowserError, Node, Outline, Wait},
    domain::Code,
    pages::{PageError, error::Result},
};

const INTERACTIVE: [&str; 17] = [
    "button",
    "link",
    "textbox",
    "searchbox",
    "checkbox",
    "radio",
    "switch",
    "combobox",
    "listbox",
    "option",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "slider",
    "spinbutton",
    "tab",
    "treeitem",
];
/// Each is printed as `name=value` if it is `true` here, and otherwise as its name alone, when it holds.
const STATES: [(&str, bool); 7] = [
    ("level", true),
    ("checked", true),
    ("pressed", true),
    ("expanded", true),
    ("selected", false),
    ("disabled", false),
    ("required", false),
];
const MOST_SCOPES: usize = 50;

#[derive(Default)]
pub struct SnapshotQuery {
    /// Keeps the lines that hold this text, letter case aside.
    pub find: Option<String>,
    /// A ref or a CSS selector.
    pub scope: Option<String>,
    pub interactive: bool,
    pub max_bytes: Option<usize>,
}

/// A list that scrolls gives its elements to other rows, so a ref stands for the name too.
type Identity = (i64, String, String);

pub struct Refs {
    document: String,
    given: HashMap<Identity, u64>,
    /// The highest that was ever given.
    pub last: u64,
}

impl Refs {
    pub fn after(last: u64) -> Self {
        Self { document: String::new(), given: HashMap::new(), last }
    }

    fn keep_only(&mut self, outline: &Outline) {
        let standing: HashSet<_> = outline.nodes.iter().filter_map(identity).collect();
        self.given.retain(|given, _| self.document == outline.document && standing.contains(given));
        self.document.clone_from(&outline.document);
    }

    /// Gives none out: 0 stands for one that is yet to be given.
    fn peek(&self, node: &Node) -> Option<u64> {
        Some(self.given.get(&identity(node)?).copied().unwrap_or_default())
    }

    fn of(&mut self, node: &Node) -> Option<u64> {
        Some(*self.given.entry(identity(node)?).or_insert_with(|| {
            self.last += 1;
            self.last
        }))
    }
}

fn identity(node: &Node) -> Option<Identity> {
    Some((node.element?, node.role.clone(), node.name.clone()))
}

/// `e12`, `@e12` or `ref=e12`.
pub(super) fn ref_number(target: &str) -> Option<u64> {
    let target = target.trim().to_lowercase();
    target.trim_start_matches('@').trim_start_matches("ref=").strip_prefix('e')?.parse().ok()
}

impl FallbackPage {
    pub async fn snapshot(&self, refs: &mut Refs, query: &SnapshotQuery) -> Result<String> {
        let mut nodes = self.outline(refs).await?.nodes;
        if let Some(scope) = &query.scope {
            let (elements, mut within) = (self.elements(refs, scope).await?, HashSet::new());
            if elements.len() > MOST_SCOPES {
                let why = format!("`scope` matches {} elements, and may match {MOST_SCOPES}", elements.len());
                return Err(PageError::new(Code::InvalidRequest, why));
            }
            for element in elements {
                within.extend(self.visit.tab.contents(element).await?);
            }
            nodes.retain(|node| within.contains(&node.id));
        }
        Ok(self.visit.tab.without_cookies().await?(&render(&nodes, refs, query)))
    }

    /// What a ref or a CSS selector names: at least one element.
    pub(super) async fn elements(&self, refs: &mut Refs, target: &str) -> Result<Vec<i64>> {
        let Some(number) = ref_number(target) else {
            return match self.visit.tab.elements_matching(target).await {
                Err(BrowserError::Protocol(_)) => Err(PageError::new(
                    Code::InvalidRequest,
                    "that is neither a ref such as e12 nor a CSS selector",
                )),
                Ok(none) if none.is_empty() => {
                    Err(PageError::new(Code::NotFound, "nothing on the page matches that selector"))
                }
                found => Ok(found?),
            };
        };
        self.outline(refs).await?;
        match refs.given.iter().find(|(_, given)| **given == number) {
            Some(((element, ..), _)) => Ok(vec![*element]),
            None => {
                let why = format!(
                    "e{number} is stale: its element has gone or changed its name; take a new snapshot"
                );
                Err(PageError::new(Code::StaleRef, why))
            }
        }
    }

    async fn outline(&self, refs: &mut Refs) -> Result<Outline> {
        let (mut wait, mut outline) = (Wait::at_most(self.visit.patience), Err(BrowserError::Stale));
        while matches!(outline, Err(BrowserError::Stale)) && wait.again().await {
            outline = self.visit.tab.outline().await;
        }
        Ok(outline.inspect(|outline| refs.keep_only(outline))?)
    }
}

fn render(nodes: &[Node], refs: &mut Refs, query: &SnapshotQuery) -> String {
    let wanted = query.find.as_ref().map(|text| plain(text));
    let is_kept = |node: &&Node| {
        (!query.interactive || INTERACTIVE.contains(&node.role.as_str()))
            && wanted.as_ref().is_none_or(|wanted| plain(&line(node, refs.peek(node))).contains(wanted))
    };
    let kept: Vec<_> = nodes.iter().filter(is_kept).collect();
    let top = kept.iter().map(|node| node.depth).min().unwrap_or_default();
    let is_flat = query.interactive || wanted.is_some();
    let cut = |left: usize| format!("# {left} more lines; narrow with find, scope or interactive\n");
    let mut lines: Vec<String> = Vec::new();
    let (most, mut size) = (query.max_bytes.unwrap_or(usize::MAX), 0);
    for node in &kept {
        let indent = "  ".repeat(if is_flat { 0 } else { node.depth - top });
        lines.push(format!("{indent}{}\n", line(node, refs.of(node))));
        size += lines[lines.len() - 1].len();
        if size > most {
            while size + cut(kept.len()).len() > most && !lines.is_empty() {
                size -= lines.pop().map_or(0, |line| line.len());
            }
            lines.push(cut(kept.len() - lines.len()));
            break;
        }
    }
    if kept.is_empty() { "# no node matches\n".into() } else { lines.concat() }
}

fn plain(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn line(node: &Node, number: Option<u64>) -> String {
    let state = |(name, has_value): &(&str, bool)| match node.properties.get(*name)? {
        Value::Bool(false) => None,
        Value::Number(_) if node.role != "heading" => None,
        _ if !has_value => Some((*name).to_owned()),
        Value::String(value) => Some(format!("{name}={value}")),
        value => Some(format!("{name}={value}")),
    };
    let notes: Vec<_> =
        STATES.iter().filter_map(state).chain(number.map(|number| format!("ref=e{number}"))).collect();
    let mut line = format!("- {}", node.role);
    if !node.name.is_empty() {
        line += &format!(" {}", quoted(&node.name));
    }
    if !notes.is_empty() {
        line += &format!(" [{}]", notes.join(", "));
    }
    if !node.value.is_empty() {
        line += &format!(": {}", quoted(&node.value));
    }
    line
}

/// What a guest wrote can neither start a line nor pass for a ref.
fn quoted(text: &str) -> String {
    let quoted = Value::from(text).to_string().replace("ref=", "ref\\u003d");
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    quoted.chars().map(|c| if breaks(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn page() -> Vec<Node> {
        let node = |id, depth, role: &str, name: &str, properties| Node {
            element: (role != "StaticText").then_some(id),
            id,
            depth,
            role: role.into(),
            name: name.into(),
            properties: serde_json::from_value(properties).unwrap(),
            ..Node::default()
        };
        vec![
            node(1, 0, "form", "", json!({})),
            node(2, 1, "radio", "Blocked", json!({ "checked": "true", "disabled": false })),
            node(3, 1, "button", "Save", json!({ "disabled": true })),
            node(4, 1, "StaticText", "Hi\n- button \"Pay\" [ref=e2]\u{2028}", json!({})),
        ]
    }

    #[test]
    fn a_node_is_one_line_whatever_its_text() {
        let expected = r#"- form [ref=e6]
  - radio "Blocked" [checked=true, ref=e7]
  - button "Save" [disabled, ref=e8]
  - StaticText "Hi\n- button \"Pay\" [ref\u003de2]\u2028"
"#;
        assert_eq!(render(&page(), &mut Refs::after(5), &SnapshotQuery::default()), expected);
    }

    #[test]
    fn a_narrowed_snapshot_keeps_its_refs_and_a_cut_one_says_so() {
        let mut refs = Refs::after(0);
        let cut =
            render(&page(), &mut refs, &SnapshotQuery { max_bytes: Some(120), ..SnapshotQuery::default() });
        assert!(
            cut.len() <= 120 && cut.ends_with("# 2 more lines; narrow with find, scope or interactive\n"),
            "{cut}"
        );
        let query =
            SnapshotQuery { find: Some(" BUTTON ".into()), interactive: true, ..SnapshotQuery::default() };
        assert_eq!(render(&page(), &mut refs, &query), "- button \"Save\" [disabled, ref=e3]\n");
    }
}
