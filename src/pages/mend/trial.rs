//! Trying a control without committing: it is touched, and then put back as it was. No permit is ever issued
//! here, so the guard blocks whatever the page may try to write.

use std::time::Duration;

use super::{Control, Entrant, Finder, Mending, contest};
use crate::{
    browser::{BrowserError, Element},
    pages::{Visit, error::Result, sources::Lull},
};

/// How long a page has to answer a touch, and how long after its first answer it may add to that.
const ANSWER: (Duration, Duration) = (Duration::from_millis(1500), Duration::from_millis(150));

pub enum Touch<'a> {
    Type(&'a Element, String),
    /// A radio, and the one that was chosen before.
    Choose(&'a Element, &'a Element),
}

impl Touch<'_> {
    /// False if the control does not take it.
    async fn make(&self, visit: &Visit) -> Result<bool> {
        taken(match self {
            Self::Type(field, text) => visit.tab.fill(&field.handle, text).await,
            Self::Choose(radio, _) => visit.tab.click(&radio.handle).await,
        })
    }

    async fn undo(&self, visit: &Visit) -> Result<bool> {
        taken(match self {
            Self::Type(field, _) => visit.tab.fill(&field.handle, field.value.trim()).await,
            Self::Choose(_, before) => visit.tab.click(&before.handle).await,
        })
    }
}

fn taken(outcome: std::result::Result<(), BrowserError>) -> Result<bool> {
    match outcome {
        Err(BrowserError::NotPressable(_) | BrowserError::Stale) => Ok(false),
        other => Ok(other.map(|()| true)?),
    }
}

/// What a touch brought about while it lasted.
#[derive(Default)]
pub struct Effect {
    pub turned_on: Vec<Element>,
    /// A radio took the place of the one before.
    pub has_flipped: bool,
}

pub async fn try_out(visit: &Visit, touch: &Touch<'_>) -> Result<Effect> {
    let effect = begin(visit, touch).await?;
    end(visit, touch, &effect).await.map(|()| effect)
}

/// Looks for the button that a touch turns on, which may be on the page only meanwhile.
pub async fn mend_button(
    finder: &impl Finder,
    visit: &mut Visit,
    mending: &mut Mending,
    control: Control,
    touch: &Touch<'_>,
) -> Result<bool> {
    let effect = begin(visit, touch).await?;
    let entrants = effect.turned_on.iter().map(|button| Entrant::new(button.clone(), None)).collect();
    let found = contest(finder, visit, mending, control, entrants).await;
    end(visit, touch, &effect).await?;
    Ok(found?.is_some())
}

async fn begin(visit: &Visit, touch: &Touch<'_>) -> Result<Effect> {
    let before = enabled_buttons(visit).await?;
    if !touch.make(visit).await? {
        return Ok(Effect::default());
    }
    let (mut watch, mut silence, mut rest, mut effect) =
        (visit.watch(), Lull::default(), Lull::default(), Effect::default());
    while watch.again().await? {
        effect.turned_on = enabled_buttons(visit).await?;
        effect.turned_on.retain(|button| !before.iter().any(|old| is_the_same(old, button)));
        if silence.outlasts(ANSWER.0, visit, true)
            || rest.outlasts(ANSWER.1, visit, !effect.turned_on.is_empty())
        {
            break;
        }
    }
    if let Touch::Choose(radio, before) = touch {
        let radios = visit.all(visit.pack.entry("calendar.radio")).await?;
        let is_chosen = |which: &Element| radios.iter().any(|now| now.handle == which.handle && now.checked);
        effect.has_flipped = is_chosen(radio) && !is_chosen(before);
    }
    Ok(effect)
}

/// Waits for the buttons to go off again, so that the next trial can turn them on.
async fn end(visit: &Visit, touch: &Touch<'_>, effect: &Effect) -> Result<()> {
    touch.undo(visit).await?;
    let (mut watch, mut silence) = (visit.watch(), Lull::default());
    while watch.again().await? && !silence.outlasts(ANSWER.0, visit, true) {
        let enabled = enabled_buttons(visit).await?;
        if !enabled.iter().any(|button| effect.turned_on.iter().any(|on| is_the_same(on, button))) {
            break;
        }
    }
    Ok(())
}

async fn enabled_buttons(visit: &Visit) -> Result<Vec<Element>> {
    let mut buttons = visit.all(visit.pack.entry("panel.button")).await?;
    buttons.retain(|button| button.visible && !button.disabled);
    Ok(buttons)
}

/// A page may draw a button anew without changing it.
fn is_the_same(one: &Element, other: &Element) -> bool {
    one.handle == other.handle || one.name == other.name && one.centre == other.centre
}
