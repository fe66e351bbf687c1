//! Reports that stand alone, and the ledger as a file.

use std::collections::HashMap;

use axum::{body::Body, extract::Path, response::Response};
use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::Utc;
use chrono_tz::Tz;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{activity, pictures};
use crate::{
    console::{
        assets::STYLE,
        parts::{
            album::{self, Mark, Scene},
            explained,
            nights::{self, Folding},
            record, words,
        },
        request::{Fields, Visitor, download, error},
    },
    domain::{Caller, Code, Excerpt, Operation, Search, Shot, word},
    operations::{Difference, Gateway, LedgerFormat, SearchRequest},
    runtime::{Failure, Result},
};

const MOST_OPERATIONS: u32 = 200;
/// Further screenshots are named by their hashes alone, so that a browser can still open the file.
const MOST_PICTURE_BYTES: usize = 64 << 20;

pub enum Subject {
    One(String),
    Many {
        request: Box<SearchRequest>,
        /// A picture shows the whole inbox or grid, so a search for a listing or a name has none unless this is set.
        screenshots: bool,
    },
}

/// One HTML file with its pictures inside. It holds no script, and loads nothing.
pub async fn report(gateway: &Gateway, caller: &Caller, subject: Subject) -> Result<String> {
    let (operations, search, has_pictures) = match subject {
        Subject::One(id) => (vec![gateway.ledger.operation(caller, &id).await?], Search::default(), true),
        Subject::Many { request, screenshots } => {
            let found = gateway
                .history
                .search(caller, SearchRequest { limit: Some(MOST_OPERATIONS), ..*request })
                .await?;
            if found.has_more {
                let why =
                    format!("a report holds at most {MOST_OPERATIONS} operations; choose a shorter period");
                return Err(Failure::new(Code::InvalidRequest, why));
            }
            let has_pictures = screenshots || !found.understood.names_someone();
            (found.operations, found.understood, has_pictures)
        }
    };
    let (accounts, mut sections) = (gateway.accounts.seen_by(caller).await?, Vec::new());
    let mut album = Album { gateway, caller, room: MOST_PICTURE_BYTES, sizes: HashMap::new() };
    for operation in operations.iter().rev() {
        let account = accounts.iter().find(|account| account.name == operation.account);
        let zone = account.map_or(Tz::UTC, |account| account.timezone);
        let gallery = if has_pictures { album.gallery(operation, zone).await } else { hashes(operation) };
        sections.push(match search.excerpt(operation) {
            Some(excerpt) => part_of_a_run(operation, &excerpt, zone, &gallery),
            None => section(operation, zone, gallery),
        });
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="content-security-policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { "Evidence report · airbnb-gateway" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                main.report.stack {
                    h1 { "Evidence report" }
                    p.quiet {
                        (words::count(operations.len(), "operation")) ", oldest first. Exported by " (caller.name) " on "
                        (words::moment(Utc::now(), Tz::UTC)) " UTC. It holds guests’ messages, and may show door codes."
                        @if !has_pictures { " Screenshots show other guests and listings, so only their hashes are here." }
                    }
                    @for section in sections { (section) }
                }
            }
        }
    };
    Ok(page.into_string())
}

fn section(operation: &Operation, zone: Tz, gallery: Markup) -> Markup {
    html! {
        article.card.stack {
            header {
                p { (words::badge(operation)) }
                h2 { (record::title(operation)) }
                p.facts { (record::place(operation)) span { "Account " (operation.account) } (record::people(operation)) }
            }
            (record::verdict(operation, zone, Folding::Never))
            (record::content(operation, zone, Folding::Never))
            (gallery)
            (record::timeline(operation, zone, Folding::Never))
        }
    }
}

fn part_of_a_run(operation: &Operation, excerpt: &Excerpt, zone: Tz, gallery: &Markup) -> Markup {
    let (work, mut bare) = (&excerpt.work, operation.clone());
    bare.steps.iter_mut().for_each(|step| step.detail.clear());
    html! {
        article.card.stack {
            header {
                p { (words::badge(operation)) }
                h2 { (words::typed(&work.summary(&operation.listing_names, operation.is_undo()))) }
                p.facts { span { "Account " (operation.account) } (record::people(operation)) }
            }
            p.notice { "This was part of a change to several listings. The state and the steps are those of the whole." }
            (nights::by_listing(operation, work, &excerpt.effect, Folding::Never))
            (gallery)
            (record::timeline(&bare, zone, Folding::Never))
        }
    }
}

fn hashes(operation: &Operation) -> Markup {
    html! { @for shot in &operation.screenshots { p.hash { (pictures::label(shot)) ": SHA-256 " (shot.sha256) } } }
}

struct Album<'a> {
    gateway: &'a Gateway,
    caller: &'a Caller,
    room: usize,
    /// Of the pictures that several presses can share, which the file holds once.
    sizes: HashMap<String, (u32, u32)>,
}

impl Album<'_> {
    /// Every screenshot, press by press. One that is missing or altered says so in its place.
    async fn gallery(&mut self, operation: &Operation, zone: Tz) -> Markup {
        let mut rows = Vec::new();
        for scene in &album::scenes(operation) {
            let mut figures = Vec::new();
            for &shot in &scene.shots {
                let figure = match self.picture(shot, scene).await {
                    Ok((picture, is_marked)) => {
                        pictures::figure(shot, scene, scene.mark(shot).filter(|_| is_marked), zone, picture)
                    }
                    Err(failure) => {
                        let why = html! { p.removed { (explained(&failure.problem.detail, None)) } };
                        pictures::figure(shot, scene, None, zone, why)
                    }
                };
                figures.push(html! { div { (figure) p.hash { "SHA-256 " (shot.sha256) } } });
            }
            rows.push(html! { div.pair { @for figure in figures { (figure) } } });
        }
        html! { @for row in rows { (row) } }
    }

    async fn picture(&mut self, shot: &Shot, scene: &Scene<'_>) -> Result<(Markup, bool)> {
        let (id, description) = (format!("picture-{}", shot.sha256), pictures::description(shot, scene));
        let framed = |marks: &Difference, picture: Markup| {
            html! {
                div.shot {
                    svg viewBox={ "0 0 " (marks.width) " " (marks.height) } role="img" aria-label=(description) { (picture) }
                    (pictures::marks(marks))
                }
            }
        };
        if let Some((focus, &(width, height))) = shot.focus.zip(self.sizes.get(&shot.sha256)) {
            let marks = Difference { width, height, regions: vec![pictures::around(focus)] };
            return Ok((framed(&marks, html! { use href={ "#" (id) } {} }), true));
        }
        if self.room == 0 {
            return Err(Failure::new(
                Code::InvalidRequest,
                "left out: the report already holds 64 MiB of screenshots",
            ));
        }
        let png = self.gateway.screenshots.load(self.caller, &shot.sha256).await?;
        self.room = self.room.saturating_sub(png.len());
        let data = PreEscaped(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&png)));
        let difference = match scene.mark(shot) {
            Some(Mark::Nights(focus)) => {
                let marks = Difference::at(&png, pictures::around(focus))?;
                self.sizes.insert(shot.sha256.clone(), (marks.width, marks.height));
                return Ok((
                    framed(
                        &marks,
                        html! { image id=(id) href=(data) width=(marks.width) height=(marks.height) {} },
                    ),
                    true,
                ));
            }
            Some(Mark::ChangesSince(before)) => {
                self.gateway.screenshots.difference(self.caller, &before.sha256, &shot.sha256).await.ok()
            }
            None => None,
        };
        let picture = html! {
            div.shot { img src=(data) alt=(description); @if let Some(difference) = &difference { (pictures::marks(difference)) } }
        };
        Ok((picture, difference.is_some()))
    }
}

pub async fn one(visitor: Visitor, Path(id): Path<String>, query: Fields) -> error::Result<Response> {
    query.check_names(&[])?;
    let report = report(&visitor.gateway, &visitor.caller, Subject::One(id.clone())).await?;
    Ok(download(&format!("{id}.html"), "text/html", report))
}

pub async fn many(visitor: Visitor, query: Fields) -> error::Result<Response> {
    let subject = Subject::Many {
        request: Box::new(activity::exact_search(&query, &["screenshots"])?),
        screenshots: query.has("screenshots"),
    };
    Ok(download("report.html", "text/html", report(&visitor.gateway, &visitor.caller, subject).await?))
}

pub async fn ledger(visitor: Visitor, Path(format): Path<String>, query: Fields) -> error::Result<Response> {
    let format = word("format", &format)?;
    let rows =
        visitor.gateway.history.export(&visitor.caller, activity::exact_search(&query, &[])?, format).await?;
    Ok(match format {
        LedgerFormat::Csv => download("ledger.csv", "text/csv", Body::from_stream(rows)),
        LedgerFormat::Jsonl => download("ledger.jsonl", "application/jsonl", Body::from_stream(rows)),
    })
}
