//! How far an operation has come, on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value;

use super::{
    client::{items, text},
    terminal,
};
use crate::domain::harmless;

/// A bar on a terminal. Elsewhere, a line whenever a run has come further.
pub fn watcher() -> impl FnMut(&Value) {
    let (bar, mut shown) = (ProgressBar::no_length().with_finish(ProgressFinish::AndClear), Value::Null);
    move |operation| {
        let progress = &operation["progress"];
        let nights = progress["nights_done"].as_u64().zip(progress["nights"].as_u64());
        if !bar.is_hidden() {
            let template = if nights.is_some() {
                "{spinner} {bar:30} {pos} of {len} nights  {msg}"
            } else {
                "{spinner} {msg}"
            };
            bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
            let (done, all) = nights.unwrap_or_default();
            bar.set_length(all);
            bar.set_position(done);
            bar.set_message(harmless(
                items(&operation["steps"]).last().map_or("", |step| text(&step["step"])),
            ));
            bar.enable_steady_tick(Duration::from_millis(200));
        } else if let Some((done, all)) = nights.filter(|_| shown != *progress) {
            shown = progress.clone();
            terminal::note(format!("{}: {done} of {all} nights done", text(&operation["id"])));
        }
    }
}
