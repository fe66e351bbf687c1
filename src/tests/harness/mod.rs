//! A gateway on a site in memory, and its clients: REST, MCP and the console.

mod answers;
mod pages;
mod service;
mod site;
mod stays;

use reqwest::{Method, RequestBuilder, redirect::Policy};
pub use serde_json::{Value, json};

use self::answers::PATIENCE;
pub use self::{
    answers::{Answer, day, each, eventually, items, nights, text},
    service::World,
    site::{HOST, Handling, SAVE, SEND, Site, Step},
    stays::code,
};
pub use crate::domain::{Code, PriceType};

pub const COTTAGE: &str = "1284467390215573841";
pub const STUDIO: &str = "41730211";
/// At the cottage.
pub const THREAD: &str = "101";
/// At the studio.
pub const OTHER_THREAD: &str = "102";
/// Has no reservation.
pub const INQUIRY: &str = "103";
pub const MESSAGES: &str = "/tools/airbnb/messages";
pub const REPLIES: &str = "/tools/airbnb/messages/send";
pub const DRAFTS: &str = "/tools/airbnb/messages/draft";
pub const CHANGES: &str = "/tools/airbnb/calendar/changes";

impl World {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none());
        client.timeout(PATIENCE).build().unwrap().request(method, format!("{}{path}", self.url))
    }

    pub async fn get_as(&self, token: &str, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path).bearer_auth(token)).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.get_as(&self.owner, path).await
    }

    pub async fn post_as(&self, token: &str, path: &str, body: Value) -> Answer {
        // A slow machine must not turn an ended operation into a 202.
        let wait = if path.contains("wait=") { None } else { Some([("wait", "600")]) };
        Answer::to(self.request(Method::POST, path).query(&wait).bearer_auth(token).json(&body)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.post_as(&self.owner, path, body).await
    }

    pub async fn send(&self, thread: &str, text: &str) -> Answer {
        self.post(REPLIES, approving(reply(thread, text))).await
    }

    pub async fn draft(&self, thread: &str, text: &str) -> Answer {
        self.post_as(&self.agent, REPLIES, reply(thread, text)).await
    }

    pub async fn change(&self, changes: &[Value]) -> Answer {
        self.post(CHANGES, approving(json!({ "changes": changes }))).await
    }

    pub async fn propose(&self, changes: &[Value]) -> Answer {
        self.post_as(&self.agent, CHANGES, json!({ "changes": changes })).await
    }

    /// Loads a page and stores nothing.
    pub async fn look(&self) -> Answer {
        self.post(CHANGES, json!({ "changes": [block(1, 1)], "dry_run": true })).await
    }

    pub async fn decide(&self, draft: &Value, action: &str, body: Value) -> Answer {
        self.post(&decision(draft, action), body).await
    }

    pub async fn accept(&self, draft: &Value) -> Answer {
        self.decide(draft, "accept", approved()).await
    }

    /// Accepts it without waiting for its end.
    pub async fn enqueue(&self, draft: &Value) {
        let answer = self.decide(draft, "accept?wait=0", approved()).await;
        assert_eq!((answer.status, &answer.body["enqueued"]), (202, &json!(true)), "{:#}", answer.body);
    }

    pub async fn follow_up(&self, operation: &Value, action: &str, body: Value) -> Answer {
        self.post(&format!("/operations/{}/{action}", id(operation)), body).await
    }

    pub async fn now(&self, operation: &Value) -> Value {
        self.get(&format!("/operations/{}", id(operation))).await.body
    }

    /// The operation, once it is neither approved nor attempted.
    pub async fn ended(&self, operation: &Value) -> Answer {
        let is_open = async || ["approved", "attempted"].contains(&text(&self.now(operation).await["state"]));
        eventually("the operation has ended", async || !is_open().await).await;
        self.get(&format!("/operations/{}", id(operation))).await
    }

    /// An MCP tool's result, or its refusal.
    pub async fn tool(&self, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let request = self.request(Method::POST, "/mcp").bearer_auth(&self.owner).json(&call);
        let answer = body(request.header("accept", "application/json, text/event-stream")).await;
        let answer = answer.lines().find_map(|line| line.get(line.find('{')?..)).unwrap();
        let answer: Value = serde_json::from_str(answer).unwrap();
        serde_json::from_str(text(&answer["result"]["content"][0]["text"])).unwrap()
    }

    /// A request of a browser in which the owner has signed in to the console.
    pub async fn console(&self, method: Method, path: &str) -> RequestBuilder {
        let entered = self.request(Method::POST, "/console/sign-in").body(format!("token={}", self.owner));
        let cookie = entered.send().await.unwrap().headers()["set-cookie"].to_str().unwrap().to_owned();
        self.request(method, &format!("/console{path}")).header("cookie", cookie.split(';').next().unwrap())
    }

    pub async fn page(&self, path: &str) -> String {
        body(self.console(Method::GET, path).await).await
    }

    pub async fn page_of(&self, operation: &Value) -> String {
        self.page(&format!("/operations/{}", id(operation))).await
    }
}

pub async fn body(request: RequestBuilder) -> String {
    request.send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
}

#[track_caller]
pub fn id(operation: &Value) -> &str {
    text(&operation["id"])
}

pub fn decision(draft: &Value, action: &str) -> String {
    format!("/approvals/{}/{action}", id(draft))
}

pub fn approving(mut body: Value) -> Value {
    body["approval"] = "APPROVED".into();
    body
}

pub fn approved() -> Value {
    approving(json!({}))
}

pub fn reply(thread: &str, text: &str) -> Value {
    json!({ "thread_id": thread, "text": text })
}

pub fn block(first: u64, last: u64) -> Value {
    nights(COTTAGE, first, last, "state", "blocked")
}

pub fn price(first: u64, last: u64, amount: u64) -> Value {
    nights(COTTAGE, first, last, "price", amount)
}

/// A line of [`Site::changed_nights`].
pub fn changed(night: u64, state_and_price: &str) -> String {
    format!("{COTTAGE} {} {state_and_price}", day(night))
}
