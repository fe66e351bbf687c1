//! Mending the inbox, a thread and its composer.

mod composer;
pub(in crate::pages) mod messages;
pub(in crate::pages) mod rows;

use self::{messages::Messages, rows::Rows};
use super::{InboxPage, InboxView, ThreadPage};
use crate::pages::{
    Visit,
    checkup::Tour,
    error::Result,
    mend::{Finding, Mending, Part, gist, mend_part},
    sources::Lull,
};

/// How much of a text must be on the page, which may cut it short.
const OPENING: usize = 24;

pub async fn inbox(visit: &mut Visit, tour: &mut Tour, mending: &mut Mending) -> Result<()> {
    InboxPage::filtered(visit, &InboxView::default()).await?;
    mend_part(&Rows, visit, mending).await?;
    tour.choose_threads(&Rows.told(visit).unwrap_or_default());
    Ok(())
}

/// One thread may be closed, hold a draft, or have too few messages to tell a row by. Then the next is tried.
pub async fn thread(visit: &mut Visit, tour: &mut Tour, mending: &mut Mending) -> Result<()> {
    let mut lacking = Vec::new();
    for id in &tour.threads {
        ThreadPage::open(visit, id).await?;
        let before = mending.mends.len();
        if mend_part(&Messages(id), visit, mending).await? && !mending.only_reads {
            let (mut watch, mut lull) = (visit.watch(), Lull::default());
            while watch.again().await? && !lull.outlasts(composer::LISTENING, visit, true) {}
            composer::mend(visit, mending).await?;
        }
        lacking =
            mending.mends.extract_if(before.., |mend| matches!(mend.finding, Finding::Missing(_))).collect();
        // What a person is to be asked would be asked again of the next thread.
        let has_asked =
            mending.mends[before..].iter().any(|mend| matches!(mend.finding, Finding::Control(_)));
        if lacking.is_empty() || has_asked {
            break;
        }
    }
    mending.mends.extend(lacking);
    Ok(())
}

fn opening(text: &str) -> String {
    gist(text).chars().take(OPENING).collect()
}

/// The gist of all that an element of a parsed page shows or says.
fn said_by(element: &scraper::ElementRef) -> String {
    let labels = element.descendent_elements().filter_map(|part| part.attr("aria-label"));
    element.text().chain(labels).map(gist).collect()
}
