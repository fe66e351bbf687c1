//! The tour's stops at the inbox and at one thread.

use super::{Skipped, Tour};
use crate::{
    domain::{Source, WritePage},
    pages::{
        InboxPage, InboxView, Need, Reading, ThreadPage, Unreadable, Visit, error::Result, gates,
        mend::Control, messaging::visible, sources,
    },
};

pub async fn inbox(visit: &Visit, tour: &mut Tour) -> Result<Skipped> {
    let pack = &visit.pack;
    tour.seek(&[pack.entry("operation.inbox")]);
    let reading = InboxPage::filtered(visit, &InboxView::default()).await?.read(1).await;
    tour.viewer = sources::viewer(visit);
    let threads = reading.as_ref().map(|reading| &reading.value.threads[..]);
    if matches!(threads, Ok([])) {
        tour.reads_inbox = Some(true);
        return Ok(Some("it holds no hosting thread"));
    }
    tour.choose_threads(threads.unwrap_or_default());
    let has_rows = tour.find(visit, &[pack.entry("inbox.row"), pack.entry("inbox.link")]).await?;
    if has_rows {
        tour.seek(&[pack.entry("row.sentence")]);
    }
    // The list is scrolled by its rows.
    tour.reads_inbox = reading.as_ref().ok().map(|read| has_rows || read.value.has_more == Some(false));
    both_agree(reading?)
}

pub async fn thread(visit: &Visit, tour: &mut Tour) -> Result<Skipped> {
    let pack = &visit.pack;
    let Some(id) = tour.threads.first().cloned() else { return Ok(Some("the inbox gave no thread to open")) };
    tour.seek(&[pack.entry("operation.thread")]);
    let page = ThreadPage::open(visit, &id).await?;
    page.await_panel().await?;
    let reading = page.read(Need::Either).await;
    if tour.find(visit, &[pack.entry("thread.message")]).await? {
        tour.seek(&[pack.entry("label.parts")]);
    }
    let controls = [pack.entry("composer.box"), pack.entry("composer.send")];
    tour.find(visit, &controls).await?;
    let mut has_controls = true;
    for (control, entry) in [Control::Composer, Control::Send].into_iter().zip(controls) {
        let found = visible(visit, entry).await?.inspect(|found| visit.remember(control, found));
        // Send may be hidden until something is typed.
        has_controls &= found.is_some() || control == Control::Send;
    }
    gates::require_no_dialog(visit).await?;
    if has_controls && reading.as_ref().is_ok_and(|reading| reading.disagreements.is_empty()) {
        tour.rehearsed.push(WritePage::Thread);
    }
    both_agree(reading?)
}

fn both_agree<T>(reading: Reading<T>) -> Result<Skipped> {
    let problem = match reading.source {
        Source::Both if reading.disagreements.is_empty() => return Ok(None),
        Source::Both => reading.disagreements.join("; "),
        _ => reading.unread.map(|why| why.to_string()).unwrap_or_default(),
    };
    Err(Unreadable::new("one of the two sources", problem).into())
}
