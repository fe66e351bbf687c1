//! An agent that has only the fallback tools, over HTTP.

use serde_json::{Value, json};

use super::{Answer, World, day, eventually, http};

/// What a selection on the grid listens to.
const TAP: &str = "cell.scrollIntoView({ block: 'center', inline: 'center' });
    const { x, y, width, height } = cell.getBoundingClientRect();
    for (const type of ['pointerover', 'mouseover', 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
      cell.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX: x + width / 2, clientY: y + height / 2 }));";

pub struct Hands {
    url: String,
    pub token: String,
}

impl Hands {
    pub fn of(world: &World) -> Self {
        Self { url: world.url.clone(), token: world.run(&["token", "create", "hands", "--scope", "browser"]) }
    }

    /// After a restart.
    pub fn follow(&mut self, world: &World) {
        self.url.clone_from(&world.url);
    }

    pub fn request(&self, tool: &str, body: &Value) -> reqwest::RequestBuilder {
        http().post(format!("{}/tools/{tool}", self.url)).bearer_auth(&self.token).json(body)
    }

    pub async fn navigate(&self, url: &str) -> Answer {
        Answer::to(self.request("browser/navigate", &json!({ "url": url }))).await
    }

    pub async fn act(&self, action: &str, args: &[&str]) -> Answer {
        Answer::to(self.request("browser/action", &json!({ "action": action, "args": args }))).await
    }

    pub async fn eval(&self, script: &str) -> Answer {
        Answer::to(self.request("browser/eval", &json!({ "script": script }))).await
    }

    pub async fn snapshot(&self, query: &[(&str, &str)]) -> String {
        let request = http().get(format!("{}/tools/browser/snapshot", self.url)).query(query);
        let response = request.bearer_auth(&self.token).send().await.unwrap();
        let (kind, text) = (response.headers()["content-type"].clone(), response.text().await.unwrap());
        assert_eq!(kind, "text/plain; charset=utf-8", "{text}");
        text
    }

    /// The ref of the first line that holds `wanted`, once there is one.
    pub async fn grep(&self, wanted: &str) -> String {
        let mut found = None;
        eventually(wanted, async || {
            let snapshot = self.snapshot(&[]).await;
            let line = snapshot.lines().find(|line| line.contains(wanted));
            found = line.and_then(|line| Some(line.split_once("ref=")?.1.split_once(']')?.0.to_owned()));
            found.is_some()
        })
        .await;
        found.unwrap()
    }

    /// Loads the grid afresh, goes to the night's month, and returns its cell's label once that has loaded.
    pub async fn read_night(&self, listing: &str, night: u64) -> String {
        self.navigate("/multicalendar").await.is("ok");
        let (months, month) = (
            self.grep(r#"- combobox "Select a month to view""#).await,
            day(night).format("%B %Y").to_string(),
        );
        let (mut label, read) = (String::new(), format!("{}?.textContent ?? ''", cell(listing, night)));
        eventually("the cell has loaded", async || {
            self.act("select", &[&months, &month]).await.is("ok");
            label = super::text(&self.eval(&read).await.is("ok")["result"]).to_owned();
            label.contains("Select as")
        })
        .await;
        label
    }

    /// The procedure of the grid up to its last click. Returns the ref of Save.
    pub async fn prepare_block(&self, listing: &str, night: u64) -> String {
        assert!(!self.read_night(listing, night).await.contains("Unavailable"));
        for _ in ["first night", "last night"] {
            self.eval(&format!("const cell = {};\n{TAP}", cell(listing, night))).await.is("ok");
        }
        self.grep(r#"- button "Save" [disabled, ref="#).await;
        self.act("check", &[&self.grep(r#"- radio "Blocked" [checked=false, ref="#).await]).await.is("ok");
        self.grep(r#"- radio "Blocked" [checked=true, ref="#).await;
        self.grep(r#"- button "Save" [ref="#).await
    }

    /// Returns the ref of Send.
    pub async fn prepare_reply(&self, thread: &str, text: &str) -> String {
        self.navigate(&format!("/hosting/messages/{thread}")).await.is("ok");
        self.act("fill", &[&self.grep(r#"- textbox "Write a message"#).await, text]).await.is("ok");
        self.grep(r#"- button "Send" [ref="#).await
    }
}

fn cell(listing: &str, night: u64) -> String {
    format!("document.querySelector('[data-testid=calendar-day-{listing}-{}] [role=button]')", day(night))
}
