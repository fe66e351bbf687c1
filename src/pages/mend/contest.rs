//! Choosing among the elements that may be a control. When two are close, a person chooses.

use async_trait::async_trait;

use super::{
    Candidate, Candidates, Control, Finding, Fingerprint, Mend, Mending, Sketch, Wanted,
    control::{Entries, name_of},
};
use crate::{
    browser::Element,
    pages::{Visit, error::Result},
    selectors::{Grade, Override, Pack},
};

/// How far the best must lead the next, of a score from 0 to 1.
const MARGIN: f64 = 0.2;
/// How like its fingerprint's role, place and neighbours an element must be to do without a likely name.
const SAME_SETTING: f64 = 0.75;
/// For a listing's calendar whose sidebar is not known.
const ANY_BUTTON: &str = r#":is(button, [role="button"]):not([role="gridcell"] *)"#;

/// How a page's own code finds a control.
#[async_trait]
pub trait Finder: Sync {
    async fn find(&self, visit: &Visit, control: Control) -> Result<Option<Element>>;

    /// As `find`, where two matches are as good as none.
    async fn found(&self, visit: &Visit, control: Control) -> Result<Option<Element>> {
        self.find(visit, control)
            .await
            .or_else(|error| if error.is_about_markup() { Ok(None) } else { Err(error) })
    }

    /// Whether it was found by an override, or by a hook that the real site has been seen to have.
    async fn is_trusted(&self, visit: &Visit, control: Control, element: &Element) -> Result<bool> {
        let Entries { css, words } = control.entries(&visit.pack);
        let known = css
            .iter()
            .flat_map(|css| &css.candidates)
            .filter(|each| each.is_override || each.grade != Grade::C);
        let known = Vec::from_iter(known.map(|each| each.text().to_owned()));
        Ok(words.is_some_and(|words| words.is_overridden_as(&name_of(element)))
            || visit.matching(&known).await?.iter().any(|found| found.handle == element.handle))
    }
}

#[derive(Clone)]
pub struct Entrant {
    pub element: Element,
    /// Why it cannot be the control. `None` if it has passed the trial.
    pub refusal: Option<&'static str>,
    /// It has followed what the responses say of two different nights.
    pub follows_the_responses: bool,
    /// There was nothing to try it against, so only a person can vouch for it.
    pub is_untried: bool,
}

impl Entrant {
    pub fn new(element: Element, refusal: Option<&'static str>) -> Self {
        Self { element, refusal, follows_the_responses: false, is_untried: false }
    }
}

/// The control, if the pack finds it or it has been proven. The tab keeps what was proven.
pub async fn contest(
    finder: &impl Finder,
    visit: &mut Visit,
    mending: &mut Mending,
    control: Control,
    mut entrants: Vec<Entrant>,
) -> Result<Option<Element>> {
    let remembered = visit.memory.recall(control);
    let mut is_proven = rank(&visit.pack, control, remembered.as_ref(), &mut entrants);
    let passed = entrants.iter().filter(|entrant| entrant.refusal.is_none()).count();
    if let Some(found) = finder.found(visit, control).await? {
        let place = entrants.iter().position(|entrant| entrant.element.handle == found.handle);
        let stands = match place.filter(|place| *place < passed) {
            Some(place) => {
                place == 0 && (is_proven || passed == 1) || finder.is_trusted(visit, control, &found).await?
            }
            None if control.is_never_called(&visit.pack, &found) => false,
            // It may simply be always on, so nothing takes its place unasked.
            None if passed > 0 && finder.is_trusted(visit, control, &found).await? => {
                is_proven = false;
                control.is_likely_called(&visit.pack, &found)
            }
            // A page on which nothing answers a trial gives no cause to doubt the pack.
            None => passed == 0,
        };
        if stands {
            visit.remember(control, &found);
            return Ok(Some(found));
        }
    }

    if mending.is_declined(&control.name(&visit.pack), control.what()) {
        return Ok(None);
    }
    let (page, mut all) = (Sketch::of(visit, &mending.private).await?, Vec::new());
    for Entrant { element, refusal, .. } in &entrants {
        let overrides = match refusal {
            Some(refusal) => Err(*refusal),
            None => overrides_for(finder, visit, control, &page, element)
                .await?
                .ok_or("nothing lasting tells it from the rest of the page"),
        };
        all.push(Candidate { name: name_of(element), centre: element.centre, size: element.size, overrides });
    }
    let (name, what, best) =
        (control.name(&visit.pack), control.what(), all.first().map(|best| best.overrides.clone()));
    let Some(Ok(overrides)) = best else {
        let why =
            best.and_then(|best| best.err()).map(|why| format!(" (the likeliest failed because {why})"));
        mending.give_up(
            &name,
            what,
            format!("nothing on the page passed its trial{}", why.unwrap_or_default()),
        );
        return Ok(None);
    };
    let finding =
        Finding::Control(Candidates { control, is_proven, all, picture: visit.tab.screenshot().await? });
    mending.mends.push(Mend { name, what, is_only_read: false, finding });
    Ok((is_proven && visit.try_with(&overrides).is_some()).then(|| entrants.swap_remove(0).element))
}

/// Puts those that have passed first, the likeliest at their head, and tells whether that one is beyond doubt.
pub(super) fn rank(
    pack: &Pack,
    control: Control,
    remembered: Option<&Fingerprint>,
    entrants: &mut [Entrant],
) -> bool {
    for entrant in entrants.iter_mut().filter(|entrant| control.is_never_called(pack, &entrant.element)) {
        entrant.refusal = Some("its name says that it is something else");
    }
    let judge = |Entrant { element, .. }: &Entrant| {
        let now = Fingerprint::of(element);
        let has_its_name = remembered.is_some_and(|old| !old.name.is_empty() && old.name == now.name);
        let is_named = has_its_name || control.is_likely_called(pack, element);
        let (words, setting) = remembered.map(|old| old.likeness(&now)).unwrap_or_default();
        (0.55 * f64::from(is_named) + 0.15 * words + 0.3 * setting, is_named, setting)
    };
    entrants.sort_by(|a, b| {
        a.refusal.is_some().cmp(&b.refusal.is_some()).then(judge(b).0.total_cmp(&judge(a).0))
    });
    let passed = Vec::from_iter(entrants.iter().filter(|entrant| entrant.refusal.is_none()).map(judge));
    let follows = |entrant: &Entrant| entrant.refusal.is_none() && entrant.follows_the_responses;
    match passed[..] {
        [] => false,
        _ if entrants[0].is_untried || !follows(&entrants[0]) && entrants.iter().any(follows) => false,
        [(_, is_named, setting)] => is_named || setting >= SAME_SETTING || entrants[0].follows_the_responses,
        // A redesign may hand a control's old place to a look-alike, so between two likely names no score decides.
        [(best, is_named, _), (next, is_named_too, _), ..] => {
            is_named && !is_named_too && best - next >= MARGIN
        }
    }
}

/// The simplest overrides with which the page's own code finds this very element.
async fn overrides_for(
    finder: &impl Finder,
    visit: &mut Visit,
    control: Control,
    page: &Sketch,
    element: &Element,
) -> Result<Option<Vec<Override>>> {
    let pack = visit.pack.clone();
    let Entries { css, words } = control.entries(&pack);
    let node = page.nodes.iter().position(|node| node.handle.as_ref() == Some(&element.handle));
    let selector =
        |by_name| Some(Override::of(css?, page.selector(&Wanted { by_name, ..Wanted::exactly(&[node?]) })?));
    let name = Some(name_of(element)).filter(|name| !name.is_empty() && !page.names_someone(name));
    let words = words.zip(name).map(|(words, name)| Override::of(words, pattern_for(&name)));
    // A selector for any editable element would come to match the notes field.
    let unnamed = selector(false).filter(|_| control != Control::Composer);
    let among = matches!(control, Control::Block | Control::Open)
        .then(|| Override::of(pack.entry("listing.sidebar_button"), ANY_BUTTON));
    for first in [selector(true), None, unnamed, among] {
        let overrides = Vec::from_iter(first.into_iter().chain(words.clone()));
        if overrides.is_empty() || visit.try_with(&overrides).is_none() {
            continue;
        }
        let found = finder.found(visit, control).await;
        visit.pack = pack.clone();
        if found?.is_some_and(|found| found.handle == element.handle) {
            return Ok(Some(overrides));
        }
    }
    Ok(None)
}

/// A name such as "Block 1 night" stands for every number of nights.
pub(super) fn pattern_for(name: &str) -> String {
    let has_number = name.contains(|c: char| c.is_ascii_digit());
    let word = |word: &str| if word.parse::<u32>().is_ok() { r"\d+".into() } else { regex::escape(word) };
    format!(
        "^{}{}$",
        Vec::from_iter(name.split(' ').map(word)).join(" "),
        if has_number { r"\w?" } else { "" }
    )
}
