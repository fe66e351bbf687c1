//! A page as its accessibility tree has it.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{Tab, element::Handle};
use crate::browser::{
    BrowserError, Result,
    protocol::{Untyped, items, text},
};

const ADOPT: &str = include_str!("../scripts/adopt.js");
/// These only wrap others, or repeat them.
const WRAPPERS: [&str; 7] =
    ["generic", "none", "LineBreak", "ListMarker", "MenuListPopup", "LabelText", "RootWebArea"];
const TEXT: &str = "StaticText";

pub struct Outline {
    /// Changes whenever the document is replaced.
    pub document: String,
    /// In the page's order.
    pub nodes: Vec<Node>,
}

#[derive(Debug, Default)]
pub struct Node {
    /// Its element's, which means nothing in another document. Plain text has none.
    pub element: Option<i64>,
    /// The id of its element or its text.
    pub id: i64,
    pub depth: usize,
    pub role: String,
    pub name: String,
    pub value: String,
    pub properties: HashMap<String, Value>,
}

impl Tab {
    pub async fn outline(&self) -> Result<Outline> {
        let document = self.document().await?;
        let tree = self.untyped("Accessibility.getFullAXTree", json!({})).await?;
        if self.document().await? != document {
            return Err(BrowserError::Stale);
        }
        Ok(Outline { document, nodes: flatten(items(&tree["nodes"])) })
    }

    /// The elements that match, by the ids that an outline has.
    pub async fn elements_matching(&self, css: &str) -> Result<Vec<i64>> {
        let root = self.untyped("DOM.getDocument", json!({ "depth": 0 })).await?;
        let query = json!({ "nodeId": root["root"]["nodeId"], "selector": css });
        let mut elements = Vec::new();
        for node in items(&self.untyped("DOM.querySelectorAll", query).await?["nodeIds"]) {
            let described = self.untyped("DOM.describeNode", json!({ "nodeId": node })).await?;
            elements.extend(described["node"]["backendNodeId"].as_i64());
        }
        Ok(elements)
    }

    /// The ids of an element and of all that it holds.
    pub async fn contents(&self, element: i64) -> Result<HashSet<i64>> {
        let whole = json!({ "backendNodeId": element, "depth": -1, "pierce": true });
        let described = self.untyped("DOM.describeNode", whole).await?;
        let (mut ids, mut ahead) = (HashSet::new(), vec![&described["node"]]);
        while let Some(node) = ahead.pop() {
            ids.extend(node["backendNodeId"].as_i64());
            ahead.extend(items(&node["children"]).iter().chain(items(&node["shadowRoots"])));
        }
        Ok(ids)
    }

    pub async fn handle_of(&self, element: i64) -> Result<Handle> {
        let wanted = json!({ "backendNodeId": element, "executionContextId": self.context().await? });
        let object = self.untyped("DOM.resolveNode", wanted).await?["object"]["objectId"].take();
        let handle = format!("element {element}");
        let arguments = json!([{ "objectId": object }, { "value": handle }]);
        let call = json!({ "objectId": object, "functionDeclaration": ADOPT, "arguments": arguments });
        self.untyped("Runtime.callFunctionOn", call).await?;
        Ok(Handle(handle))
    }

    async fn document(&self) -> Result<String> {
        let frames = self.untyped("Page.getFrameTree", json!({})).await?;
        Ok(text(&frames["frameTree"]["frame"]["loaderId"]).to_owned())
    }

    pub(super) async fn untyped(&self, method: &'static str, params: Value) -> Result<Value> {
        self.connection.call(Untyped(method, params)).await
    }
}

fn flatten(tree: &[Value]) -> Vec<Node> {
    let by_id: HashMap<_, _> = tree.iter().map(|node| (text(&node["nodeId"]), node)).collect();
    // Each with the place of the nearest ancestor that was kept.
    let mut ahead: Vec<(&Value, Option<usize>)> = tree.iter().take(1).map(|root| (root, None)).collect();
    let mut nodes: Vec<Node> = Vec::new();
    while let Some((raw, mut parent)) = ahead.pop() {
        let (role, name) = (text(&raw["role"]["value"]), text(&raw["name"]["value"]).trim());
        let above = parent.map(|place| &nodes[place]);
        let says_nothing = match role {
            TEXT => {
                name.is_empty()
                    || above.is_some_and(|above| above.name.contains(name) || above.value.contains(name))
            }
            "generic" => name.is_empty(),
            role => WRAPPERS.contains(&role),
        };
        if let Some(id) = raw["backendDOMNodeId"].as_i64().filter(|_| raw["ignored"] != true && !says_nothing)
        {
            let properties = items(&raw["properties"]).iter();
            nodes.push(Node {
                element: (role != TEXT).then_some(id),
                id,
                depth: above.map_or(0, |above| above.depth + 1),
                role: role.into(),
                name: name.into(),
                value: match &raw["value"]["value"] {
                    Value::Number(number) => number.to_string(),
                    value => text(value).into(),
                },
                properties: properties
                    .map(|one| (text(&one["name"]).into(), one["value"]["value"].clone()))
                    .collect(),
            });
            parent = Some(nodes.len() - 1);
        }
        if role != TEXT {
            let children = items(&raw["childIds"]).iter().rev().filter_map(|id| by_id.get(text(id)));
            ahead.extend(children.map(|child| (*child, parent)));
        }
    }
    nodes
}
