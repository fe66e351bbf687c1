//! What a thread's page does only after its messages: the reservation's panel, and marking read.

use super::{MOMENT, ThreadPage};
use crate::pages::{error::Result, sources::Lull};

impl ThreadPage<'_> {
    /// Gives the reservation's panel, which loads by itself, a moment to fill.
    pub async fn await_panel(&self) -> Result<()> {
        let (visit, mut watch, mut lull) = (self.visit, self.visit.watch(), Lull::default());
        while watch.again().await? {
            let sections = visit.all(visit.pack.entry("thread.hosting_sign")).await?;
            let is_drawn = !visit.all(visit.pack.entry("thread.list")).await?.is_empty();
            let has_begun = is_drawn || !self.answers().is_empty();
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
