//! The composer and Send: typing in the one turns the other on.

use std::time::Duration;

use async_trait::async_trait;

use crate::{
    browser::{Element, VIEWPORT},
    pages::{
        Visit,
        error::Result,
        gates,
        mend::{Control, Entrant, Finder, Mending, Touch, contest, mend_button, try_out},
        messaging::composer::{takes_text, visible},
    },
};

/// A box is drawn a moment before it hears what is typed, and a stored draft returns a moment after it.
pub const LISTENING: Duration = Duration::from_millis(600);
const FIELDS: &str = r#"textarea, [contenteditable]:not([contenteditable="false"]), input:is([type="text"], [type="search"], :not([type]))"#;
const MOST_FIELDS: usize = 8;

struct Composer;

#[async_trait]
impl Finder for Composer {
    async fn find(&self, visit: &Visit, control: Control) -> Result<Option<Element>> {
        let pack = &visit.pack;
        visible(
            visit,
            if control == Control::Send { pack.entry("composer.send") } else { pack.entry("composer.box") },
        )
        .await
    }
}

pub async fn mend(visit: &mut Visit, mending: &mut Mending) -> Result<()> {
    gates::require_no_dialog(visit).await?;
    let known = Composer.found(visit, Control::Composer).await?;
    let notices = visit.all(visit.pack.entry("composer.closed")).await?;
    if !known.as_ref().is_some_and(takes_text)
        && notices.iter().any(|notice| notice.visible && !notice.text.is_empty())
    {
        let name = Control::Composer.name(&visit.pack);
        mending.give_up(&name, Control::Composer.what(), "each thread that was tried takes no more messages");
        return Ok(());
    }
    let is_known = |field: &Element| known.as_ref().is_some_and(|known| known.handle == field.handle);
    let messages = visit.all(visit.pack.entry("thread.message")).await?;
    let mut fields = visit.matching(&[FIELDS.into()]).await?;
    fields.retain(|field| field.visible);
    fields.sort_by_key(|field| !is_known(field));

    let mut entrants = Vec::new();
    for field in fields.into_iter().take(MOST_FIELDS) {
        // Only what is left after these is typed in, so the notes field never is.
        let refusal = if Control::Composer.is_never_called(&visit.pack, &field) {
            Some("its name says that it is something else")
        } else if !lies_under(&field, &messages) {
            Some("it does not lie under the messages")
        } else if !takes_text(&field) || !field.value.trim().is_empty() {
            Some("it is switched off, or holds somebody's text")
        } else {
            try_out(visit, &letter(&field))
                .await?
                .turned_on
                .is_empty()
                .then_some("typing in it turns no button on")
        };
        let ends_the_search = refusal.is_none()
            && is_known(&field)
            && Composer.is_trusted(visit, Control::Composer, &field).await?;
        entrants.push(Entrant::new(field, refusal));
        if ends_the_search {
            break;
        }
    }
    let has_passed = Vec::from_iter(
        entrants.iter().filter(|each| each.refusal.is_none()).map(|each| each.element.handle.clone()),
    );
    if let Some(field) = contest(&Composer, visit, mending, Control::Composer, entrants).await?
        && has_passed.contains(&field.handle)
    {
        mend_button(&Composer, visit, mending, Control::Send, &letter(&field)).await?;
    }
    Ok(())
}

fn letter(field: &Element) -> Touch<'_> {
    Touch::Type(field, "a".into())
}

/// In the messages' own column, and below them. A list that is scrolled up has its last ones out of view.
fn lies_under(field: &Element, messages: &[Element]) -> bool {
    let edges =
        messages.iter().flat_map(|row| [row.centre.0 - row.size.0 / 2.0, row.centre.0 + row.size.0 / 2.0]);
    let lowest = messages.iter().map(|row| row.centre.1).fold(f64::MIN, f64::max);
    edges.clone().any(|edge| edge <= field.centre.0)
        && edges.clone().any(|edge| edge >= field.centre.0)
        && field.centre.1 > lowest.min(f64::from(VIEWPORT.1) / 2.0)
}
