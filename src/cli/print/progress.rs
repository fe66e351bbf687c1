//! How far an operation has come, on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::terminal;
use crate::{domain::Progress, wire::Report};

/// A bar on a terminal. Elsewhere, a line whenever a run has come further.
pub fn watcher() -> impl FnMut(&Report) {
    let (bar, mut shown) = (ProgressBar::no_length().with_finish(ProgressFinish::AndClear), None);
    move |Report { id, progress, steps, .. }: &Report| {
        let nights = progress.map(|Progress { nights_done, nights, .. }| (nights_done as u64, nights as u64));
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
            bar.set_message(steps.last().map(|step| step.step.to_string()).unwrap_or_default());
            bar.enable_steady_tick(Duration::from_millis(200));
        } else if let Some((done, all)) = nights.filter(|_| shown != *progress) {
            shown = *progress;
            terminal::note(format!("{id}: {done} of {all} nights done"));
        }
    }
}
