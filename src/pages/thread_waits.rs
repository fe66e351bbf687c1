//! What a thread's page does only after its latest messages: older pages, the panel, marking read.

use super::{
    ThreadPage,
    error::Result,
    sources::{self, Lull},
    thread::MOMENT,
    visit::missing,
};

impl ThreadPage<'_> {
    /// Scrolls to the top and waits for the page before. False if there is no list to scroll.
    pub(super) async fn load_older(&self) -> Result<bool> {
        let (visit, entry) = (self.visit, self.visit.pack.entry("thread.message"));
        let (mut watch, before) = (visit.watch(), visit.all(entry).await?.len());
        if before == 0 {
            return Ok(false);
        }
        while watch.again().await? {
            let messages = visit.all(entry).await?;
            let is_start = !visit.all(visit.pack.entry("thread.start")).await?.is_empty();
            if messages.len() > before || is_start {
                if !visit.tab.is_reading() {
                    // A list that shows its start and has not grown has nothing more to give.
                    return Ok(visit.all(entry).await?.len() > before);
                }
            // By position, for the order in the markup is unconfirmed since April 2026.
            } else if let Some(top) = messages.iter().min_by(|a, b| a.centre.1.total_cmp(&b.centre.1)) {
                visit.reveal(top, "end").await?;
            }
        }
        Err(sources::explain(
            visit,
            missing(entry, &format!("loading the messages before the latest {before}")),
        ))
    }

    /// Gives the reservation's panel, which loads by itself, a moment to fill.
    pub async fn await_panel(&self) -> Result<()> {
        let (visit, mut watch, mut lull) = (self.visit, self.visit.watch(), Lull::default());
        while watch.again().await? {
            let sections = visit.all(visit.pack.entry("thread.hosting_sign")).await?;
            let is_drawn = !visit.all(visit.pack.entry("thread.list")).await?.is_empty();
            let has_begun = is_drawn || !visit.responses(visit.pack.entry("operation.thread")).is_empty();
            if sections.iter().any(|section| !section.text.is_empty())
                || lull.outlasts(MOMENT, visit, has_begun)
            {
                break;
            }
        }
        Ok(())
    }

    /// Gives the page a moment to mark the thread as read. It asks for that only if it is unread.
    pub async fn let_mark_read(&self) -> Result<()> {
        let (mut watch, mut lull) = (self.visit.watch(), Lull::default());
        let answered = || !self.visit.responses(self.visit.pack.entry("operation.mark_read")).is_empty();
        while watch.again().await? && !answered() && !lull.outlasts_grace(self.visit, true) {}
        Ok(())
    }
}
