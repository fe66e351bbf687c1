//! An operation's screenshots: before and after side by side, with what changed marked.

use axum::{extract::Path, http::header::CONTENT_TYPE, response::IntoResponse};
use chrono_tz::Tz;
use maud::{Markup, html};

use crate::{
    console::{
        parts::moment,
        request::{Result, Visitor},
    },
    domain::{Operation, Shot, ShotKind},
    operations::Difference,
};

/// A long run's other presses are among the thumbnails.
const MOST_PAIRS: usize = 3;

/// Each press's first picture, with the one that its verdict rests on.
pub fn pairs(operation: &Operation) -> Vec<(&Shot, &Shot)> {
    let shots = Vec::from_iter(&operation.screenshots);
    let presses = shots.chunk_by(|_, next| next.step != ShotKind::Before);
    let pairs = presses.filter(|shots| shots[0].step == ShotKind::Before).filter_map(|shots| {
        let settles = |shot: &&Shot| {
            shot.step == ShotKind::After || shot.step == ShotKind::Recheck && operation.doubted_at.is_some()
        };
        Some((shots[0], shots.iter().copied().rfind(settles)?))
    });
    pairs.filter(|(before, after)| before.removed_at.or(after.removed_at).is_none()).collect()
}

pub fn label(shot: &Shot) -> &str {
    match shot.step {
        ShotKind::Before => "Before",
        ShotKind::BeforePress => "Just before the press",
        ShotKind::After => "After, on a fresh load",
        ShotKind::Recheck => "Checked again",
        ShotKind::Failure => "When it stopped",
        ShotKind::Read | ShotKind::Browser => "The page",
    }
}

pub fn figure(shot: &Shot, is_marked: bool, zone: Tz, picture: Markup) -> Markup {
    html! {
        figure {
            @match shot.removed_at {
                Some(at) => p.removed { "Removed by the retention rule on " (moment(at, zone)) },
                None => (picture),
            }
            figcaption {
                (label(shot)) " " span.quiet { (shot.at.with_timezone(&zone).format("%H:%M:%S")) }
                @if is_marked { " " span.mark-key { "what changed" } }
            }
        }
    }
}

pub fn gallery(operation: &Operation, zone: Tz) -> Markup {
    let zoomable = |shot: &Shot, size: &str, since: Option<&Shot>| {
        let address = format!("/console/screenshots/{}", shot.sha256);
        let picture = html! {
            a.shot href=(address) data-zoom {
                img src={ (address) (size) } alt={ "Screenshot: " (label(shot)) } loading="lazy";
                @if let Some(before) = since { img.marks src={ (address) "/since/" (before.sha256) } alt=""; }
            }
        };
        figure(shot, since.is_some(), zone, picture)
    };
    html! {
        @for (before, after) in pairs(operation).into_iter().take(MOST_PAIRS) {
            div.pair { (zoomable(before, "", None)) (zoomable(after, "", Some(before))) }
        }
        div.thumbnails { @for shot in &operation.screenshots { (zoomable(shot, "/small", None)) } }
    }
}

/// To lie over the later picture, which itself stays as it was taken.
pub fn marks(Difference { width, height, regions }: &Difference) -> Markup {
    html! {
        svg.marks xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } aria-hidden="true"
            fill="#e11d48" fill-opacity=".08" stroke="#e11d48" stroke-width="4" {
            @for region in regions { rect x=(region.x) y=(region.y) width=(region.width) height=(region.height) rx="6" {} }
        }
    }
}

pub async fn whole(visitor: Visitor, Path(sha256): Path<String>) -> Result<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, "image/png")], visitor.gateway.screenshots.load(&visitor.caller, &sha256).await?))
}

pub async fn small(visitor: Visitor, Path(sha256): Path<String>) -> Result<impl IntoResponse> {
    Ok((
        [(CONTENT_TYPE, "image/jpeg")],
        visitor.gateway.screenshots.thumbnail(&visitor.caller, &sha256).await?,
    ))
}

pub async fn changes(
    visitor: Visitor,
    Path((after, before)): Path<(String, String)>,
) -> Result<impl IntoResponse> {
    let difference = visitor.gateway.screenshots.difference(&visitor.caller, &before, &after).await?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], marks(&difference).into_string()))
}
