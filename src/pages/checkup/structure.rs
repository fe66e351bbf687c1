//! A page's structure for a bug report. Only what is listed here is kept; no text is.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::{Captures, Regex};
use scraper::{ElementRef, Html, Node};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    pages::{Visit, error::Result},
    selectors::Pack,
};

/// Attributes whose values name parts of the page. Of any other only the name is kept.
const HOOKS: [&str; 13] = [
    "id",
    "role",
    "type",
    "lang",
    "contenteditable",
    "data-testid",
    "data-name",
    "data-status-key",
    "aria-checked",
    "aria-selected",
    "aria-disabled",
    "aria-current",
    "aria-modal",
];
const DEEPEST: usize = 200;
const SHAPES_OF_A_LIST: usize = 4;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}\p{M}\p{N}]+").expect("a valid pattern"));
static HOOK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[\w:/-]{1,100}$").expect("a valid pattern"));
/// An id, a date's part, a hash or a confirmation code, but not the 2 of `headerV2`.
static IDENTIFYING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\d.*\d|^\d|^HM[A-Z0-9]{6,}$|^[A-Za-z]*\d[A-Za-z]*[A-Z]{2}").expect("a valid pattern")
});

#[derive(Debug, Serialize)]
pub struct Structure {
    pub path: String,
    pub html: String,
    /// The fields and types of the answers that we know by name.
    pub responses: Vec<Value>,
}

impl Visit {
    /// The name of each request for data that the page has made.
    pub fn operations(&self) -> BTreeSet<String> {
        self.rules.operations().iter().map(|name| scrub(name)).collect()
    }

    pub async fn structure(&self) -> Result<Structure> {
        let (path, html) = (self.path().await?, self.tab.html().await?);
        let mut responses = Vec::new();
        for shape in self.tab.responses(|_| true).iter().map(|body| shape(body)) {
            if !responses.contains(&shape) {
                responses.push(shape);
            }
        }
        Ok(Structure { path: scrub(&path), html: skeleton(&html, &self.pack), responses })
    }
}

/// `text` with a 0 for each word that may identify something.
fn scrub(text: &str) -> String {
    let replace =
        |word: &Captures| if IDENTIFYING.is_match(&word[0]) { "0".into() } else { word[0].to_owned() };
    WORD.replace_all(text, replace).into_owned()
}

fn skeleton(html: &str, pack: &Pack) -> String {
    let page = Html::parse_document(html);
    let root = page.root_element();
    let is_code = |element: &ElementRef| ["script", "style"].contains(&element.value().name());
    let shown = root.descendent_elements().filter(|element| !is_code(element)).flat_map(|element| {
        let texts = element.children().filter_map(|child| child.value().as_text()).map(|text| &**text);
        texts.chain(["aria-label", "alt", "title"].into_iter().filter_map(move |name| element.attr(name)))
    });
    let words = shown.flat_map(|text| WORD.find_iter(text)).map(|word| word.as_str());
    let candidates = pack.entries().flat_map(|entry| &entry.candidates);
    let css = candidates.filter(|candidate| candidate.kind() == "css").map(|candidate| candidate.text());
    let ours =
        BTreeSet::from_iter(css.flat_map(|css| WORD.find_iter(css)).map(|word| word.as_str().to_lowercase()));
    let names = words.filter(|word| word.starts_with(char::is_uppercase)).map(str::to_lowercase);
    let names = names.filter(|name| !ours.contains(name)).collect();
    let mut out = String::new();
    write(root, &names, 0, &mut out);
    out
}

/// `names` are the capitalised words that the page shows, any of which a hook might repeat in any letter case.
fn write(element: ElementRef, names: &BTreeSet<String>, depth: usize, out: &mut String) {
    let tag = element.value().name();
    if ["script", "style", "link", "meta", "noscript", "path"].contains(&tag) || depth > DEEPEST {
        return;
    }
    *out += &format!("<{}", hook(tag));
    for (name, value) in element.value().attrs().filter(|(name, _)| !["class", "style"].contains(name)) {
        let is_kept = HOOKS.contains(&name) || name == "value" && element.attr("type") == Some("radio");
        let hide = |word: &Captures| {
            if names.contains(&word[0].to_lowercase()) { "X".into() } else { word[0].to_owned() }
        };
        *out += &format!(" {}", hook(name));
        if is_kept {
            *out += &format!("=\"{}\"", hook(&WORD.replace_all(value, hide)));
        }
    }
    out.push('>');
    for child in element.children() {
        match (child.value(), ElementRef::wrap(child)) {
            (_, Some(child)) => write(child, names, depth + 1, out),
            (Node::Text(text), _) if !text.trim().is_empty() => out.push('…'),
            _ => {}
        }
    }
    if !["br", "hr", "img", "input"].contains(&tag) {
        *out += &format!("</{}>", hook(tag));
    }
}

fn hook(text: &str) -> String {
    if text.is_ascii() && HOOK.is_match(text) { scrub(text) } else { "…".into() }
}

fn shape(value: &Value) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Bool(_) => "boolean".into(),
        Value::Number(_) => "number".into(),
        Value::String(_) => "string".into(),
        Value::Array(items) => {
            let mut shapes = Vec::new();
            for shape in items.iter().map(shape) {
                if shapes.len() < SHAPES_OF_A_LIST && !shapes.contains(&shape) {
                    shapes.push(shape);
                }
            }
            shapes.into()
        }
        Value::Object(fields) => {
            let field =
                |(name, value): (&String, &Value)| match value.as_str().filter(|_| name == "__typename") {
                    Some(kind) => (name.clone(), hook(kind).into()),
                    None => (hook(name), shape(value)),
                };
            fields.iter().map(field).collect::<Map<_, _>>().into()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_skeleton_keeps_the_hooks_and_no_text_name_id_or_address() {
        let page = r#"<script>token="secret"</script><!-- secret -->
            <div id="inbox_list_2471300417" data-testid="avatar-Maya" class="x" aria-label="Maya sent secret">
            <a href="/details/HMABCDEFGH" data-testid="stay-HMABCDEFGH" id="door code">Hello</a>
            <p data-testid="inbox-of-maya">Inbox</p><input type="password" value="secret"><input type="radio" value="available"></div>"#;
        let kept = skeleton(page, &Pack::built_in());
        for hook in [
            r#"id="inbox_list_0""#,
            r#""avatar-X""#,
            r#""inbox-of-X""#,
            r#""stay-0""#,
            " aria-label",
            r#"value="available""#,
        ] {
            assert!(kept.contains(hook), "{hook}: {kept}");
        }
        for private in ["secret", "aya", "2471", "HMA", "Hello", "door", "details"] {
            assert!(!kept.contains(private), "{private}: {kept}");
        }
    }

    #[test]
    fn a_shape_keeps_fields_and_types_and_no_value() {
        let body =
            json!({ "headerV2": { "__typename": "Card", "41730211": [{ "n": 1 }, { "n": 2 }, "Maya"] } });
        assert_eq!(
            shape(&body),
            json!({ "headerV2": { "__typename": "Card", "0": [{ "n": "number" }, "string"] } })
        );
    }
}
