//! Mending what is read, by the page's own responses.

use std::time::Duration;

use async_trait::async_trait;

use super::{Finding, Mend, Mending, Sketch};
use crate::{
    pages::{Visit, error::Result, sources::Lull},
    selectors::{Entry, Override, Pack},
};

/// After this long without news a page is searched. It is searched once more when it has settled.
const DRAWN: Duration = Duration::from_millis(500);

/// How the page and its responses agree, or where they do not. Neither quotes the site.
pub type Proof = std::result::Result<String, String>;

/// A part of a page of which the responses tell too.
#[async_trait]
pub trait Part: Sync {
    /// In a host's words.
    const WHAT: &str;
    const IS_ONLY_READ: bool;
    /// What the responses say.
    type Told: Send + Sync;

    /// The part's first entry, and the request that tells of it.
    fn entries(pack: &Pack) -> (&Entry, &Entry);
    fn told(&self, visit: &Visit) -> Option<Self::Told>;
    /// The names in it.
    fn private(told: &Self::Told) -> Vec<String>;
    /// Sets of overrides, the likeliest first.
    fn propose(&self, pack: &Pack, page: &Sketch, told: &Self::Told) -> Vec<Vec<Override>>;
    /// Reads the page with the tab's pack.
    async fn prove(&self, visit: &Visit, told: &Self::Told) -> Result<Proof>;
}

/// Tells whether the part can be read now. The tab keeps what was proven.
pub async fn mend_part<P: Part>(part: &P, visit: &mut Visit, mending: &mut Mending) -> Result<bool> {
    let mut lack = None;
    for is_last_look in [false, true] {
        let Some((told, proof)) = look(part, visit, is_last_look).await? else { break };
        mending.private.extend(P::private(&told));
        let (overrides, proof) = match proof {
            Ok(proof) => (Vec::new(), proof),
            Err(_) if mending.is_declined(&P::entries(&visit.pack).0.name, P::WHAT) => return Ok(false),
            Err(why) => {
                lack = Some(why);
                let page = Sketch::of(visit, &mending.private).await?;
                let proposals = part.propose(&visit.pack, &page, &told);
                let Some(found) = first_proven(part, visit, &told, proposals).await? else { continue };
                found
            }
        };
        note_renamed_request::<P>(visit, mending, &proof);
        if !overrides.is_empty() {
            push::<P>(visit, mending, Finding::Proven { overrides, proof });
        }
        return Ok(true);
    }
    match lack {
        Some(why) => push::<P>(
            visit,
            mending,
            Finding::Missing(format!("{why}, and nothing else that was tried did better")),
        ),
        None => {
            let why = format!("no answer has a shape that we know, so {} cannot be proven either", P::WHAT);
            mending.give_up(&P::entries(&visit.pack).1.name, "the page's data", why);
        }
    }
    Ok(false)
}

/// Waits until the pack reads what the responses say, or the page has had its time. `None` if they say nothing.
async fn look<P: Part>(part: &P, visit: &Visit, is_last: bool) -> Result<Option<(P::Told, Proof)>> {
    let (mut watch, mut drawn, mut settled, mut last) =
        (visit.watch(), Lull::default(), Lull::default(), None);
    while watch.again().await? {
        let told = part.told(visit);
        let is_over = drawn.outlasts(DRAWN, visit, told.is_some()) && !is_last || settled.has_settled(visit);
        if let Some(told) = told {
            let proof = part.prove(visit, &told).await?;
            last = Some((told, proof));
        }
        if is_over || matches!(last, Some((_, Ok(_)))) {
            break;
        }
    }
    Ok(last)
}

async fn first_proven<P: Part>(
    part: &P,
    visit: &mut Visit,
    told: &P::Told,
    proposals: Vec<Vec<Override>>,
) -> Result<Option<(Vec<Override>, String)>> {
    for overrides in proposals {
        let Some(before) = visit.try_with(&overrides) else { continue };
        match part.prove(visit, told).await {
            Ok(Ok(proof)) => return Ok(Some((overrides, proof))),
            unproven => {
                visit.pack = before;
                unproven?.ok();
            }
        }
    }
    Ok(None)
}

/// An answer that was known by its shape, and that the page has borne out, is known by its name from now on.
fn note_renamed_request<P: Part>(visit: &mut Visit, mending: &mut Mending, proof: &str) {
    let (_, request) = P::entries(&visit.pack);
    let mut names = visit.rules.other_names(&request.name);
    let holds_an_id = |name: &str| name.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit));
    names.retain(|name| !holds_an_id(name) && request.texts().all(|known| known != name));
    if names.is_empty() {
        return;
    }
    let earlier =
        request.candidates.iter().filter(|known| known.is_override).map(|known| known.text().to_owned());
    let overrides = Vec::from_iter(names.into_iter().chain(earlier).map(|name| Override::of(request, name)));
    let name = request.name.clone();
    visit.try_with(&overrides);
    let finding =
        Finding::Proven { overrides, proof: format!("its answer has the shape that we know, and {proof}") };
    mending.mends.push(Mend { name, what: "a request with a new name", is_only_read: true, finding });
}

fn push<P: Part>(visit: &Visit, mending: &mut Mending, finding: Finding) {
    let name = P::entries(&visit.pack).0.name.clone();
    mending.mends.push(Mend { name, what: P::WHAT, is_only_read: P::IS_ONLY_READ, finding });
}
