//! The answers that a page carries in its HTML, each as a pair of `Operation:{variables}` and the answer.

use axum::http::Uri;
use serde_json::{Value, json};

use super::{Data, calendar, global_id, inbox, operations, reservations, thread};
use crate::practice::model::World;

/// What goes into `#data-injector-instances`.
pub fn first_data(world: &mut World, page: &str, uri: &Uri) -> Vec<Value> {
    let mut pairs = Vec::new();
    if page == "grid" {
        pairs.extend(pair(world, "multicalBootstrap", &json!({}), Ok(calendar::bootstrap(world))));
    }
    if page == "messages" && world.faults.data_embedded {
        // A filtered list is left for the page to ask for.
        if uri.query().is_none() {
            let variables = json!({"first": inbox::PAGE});
            pairs.extend(pair(world, "ViaductInboxData", &variables, inbox::page(world, &variables)));
        }
        if let Some(id) = uri.path().split('/').nth(3) {
            let variables = json!({"globalThreadId": global_id("MessageThread", id)});
            let data = thread::with_messages(world, &variables);
            pairs.extend(pair(world, "ViaductGetThreadAndDataQuery", &variables, data));
        }
    }
    pairs
}

pub fn embedded_listings(world: &World) -> Option<Value> {
    pair(world, "UnifiedListOfListingsQuery", &json!({}), Ok(reservations::listings(world)))
}

fn pair(world: &World, name: &str, variables: &Value, data: Data) -> Option<Value> {
    let key = format!("{}:{variables}", operations::current_name(name, &world.faults));
    Some(json!([key, {"data": operations::shaped(name, &world.faults, data.ok()?)}]))
}
