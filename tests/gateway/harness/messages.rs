//! Reading the inbox and threads, and comparing them with the site's record.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{MESSAGES, World, items, text};

fn direction(message: &Value) -> &'static str {
    match text(&message["from"]) {
        "host" => "outbound",
        "guest" => "inbound",
        _ => "system",
    }
}

impl World {
    async fn read_messages(&self, query: &str, source: &str) -> Value {
        let read = self.get(&format!("{MESSAGES}?{query}")).await.is("ok");
        assert_eq!((text(&read["source"]), super::doubts(&read)), (source, vec![]), "{query}: {read:#}");
        read
    }

    /// The inbox holds exactly these threads, with their unread marks and what else `source` can tell.
    pub async fn assert_inbox(&self, query: &str, truth: &[Value], source: &str) {
        let inbox = self.read_messages(&format!("limit=1000&{query}"), source).await;
        let read: BTreeMap<_, _> =
            items(&inbox["threads"]).iter().map(|row| (text(&row["thread_id"]), row)).collect();
        assert_eq!(
            (items(&inbox["threads"]).len(), &inbox["has_more"]),
            (truth.len(), &json!(false)),
            "{query}"
        );
        for thread in truth {
            let (row, last) = (read[text(&thread["id"])], items(&thread["messages"]).last().unwrap());
            assert_eq!(row["unread"], thread["unread"], "{row}");
            assert!(row["last"] == direction(last) || source == "dom" && row["last"].is_null(), "{row}");
            assert!(text(&row["guest"]).starts_with(text(&thread["guest"])), "{row}");
            if source != "dom" {
                assert_eq!(row["listing_id"], thread["listing_id"]);
            }
        }
    }

    /// A thread read to its start is the site's record of it, and so is its reservation.
    pub async fn assert_thread(&self, state: &Value, index: usize, source: &str) -> Value {
        let truth = &state["threads"][index];
        let thread =
            self.read_messages(&format!("limit=1000&thread_id={}", text(&truth["id"])), source).await;
        assert_eq!(
            (items(&thread["messages"]).len(), &thread["has_older"]),
            (items(&truth["messages"]).len(), &json!(false))
        );
        for (read, message) in items(&thread["messages"]).iter().zip(items(&truth["messages"])) {
            // The page shows minutes, and adds its own words to a card.
            let precision = if source == "dom" { 16 } else { 19 };
            let facts = |message: &Value| {
                let text_shown =
                    (message["kind"] == "text").then(|| [&message["text"], &message["translated_text"]]);
                let parent = (source != "dom").then(|| &message["reply_to"]);
                json!([
                    message["id"],
                    message["kind"],
                    text_shown,
                    message["edited"],
                    parent,
                    text(&message["at"])[..precision]
                ])
            };
            assert_eq!((facts(read), text(&read["direction"])), (facts(message), direction(message)));
        }
        assert_eq!(thread["reservation_id"], truth["reservation_code"], "thread {index}");
        let stay =
            items(&state["reservations"]).iter().find(|stay| stay["code"] == truth["reservation_code"]);
        let told: &[_] = match source {
            "dom" => &["check_in", "check_out"],
            "responses" => &["status"],
            _ => &["check_in", "check_out", "status"],
        };
        for field in told {
            assert_eq!(
                &thread["reservation"][field],
                stay.map_or(&Value::Null, |stay| &stay[field]),
                "{field} of {index}"
            );
        }
        thread
    }

    /// No write request has arrived, and no unread mark differs from the `earlier` state.
    pub async fn assert_no_trace(&self, earlier: &Value) {
        let now = self.site.state().await;
        assert_eq!(now["writes"], json!([]));
        assert!(now["threads"] == earlier["threads"] && now["other_threads"] == earlier["other_threads"]);
    }
}
