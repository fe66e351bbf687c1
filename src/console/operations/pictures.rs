//! An operation's screenshots: before and after side by side, with what changed marked.

use axum::{extract::Path, http::header::CONTENT_TYPE, response::IntoResponse};
use chrono_tz::Tz;
use maud::{Markup, html};

use crate::{
    console::{
        parts::{
            album::{self, Mark, Scene},
            count, moment,
        },
        request::{Result, Visitor},
    },
    domain::{Focus, Invalid, Operation, PressState, Shot, ShotKind},
    operations::{Difference, Region},
};

/// A long run's other presses are folded, so that their pictures are fetched only when someone looks.
const SCENES_UNFOLDED: usize = 2;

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

pub fn description(shot: &Shot, scene: &Scene<'_>) -> String {
    format!("{}: {}", label(shot), scene.subject)
}

pub fn figure(shot: &Shot, scene: &Scene<'_>, mark: Option<Mark<'_>>, zone: Tz, picture: Markup) -> Markup {
    html! {
        figure {
            @match shot.removed_at {
                Some(at) => p.removed { "Removed by the retention rule on " (moment(at, zone)) },
                None => (picture),
            }
            figcaption {
                (label(shot)) " " span.quiet { (shot.at.with_timezone(&zone).format("%H:%M:%S")) }
                @match mark {
                    Some(Mark::Nights(_)) => { " " span.mark-key { "these nights" } }
                    Some(Mark::ChangesSince(_)) => { " " span.mark-key { "what changed" } }
                    None => {}
                }
                bdi.subject { (scene.subject) }
            }
        }
    }
}

/// The presses that were not confirmed come first.
pub fn gallery(operation: &Operation, zone: Tz) -> Markup {
    let mut scenes = Vec::from_iter(album::scenes(operation).into_iter().enumerate());
    if let [(_, only)] = &scenes[..] {
        return pictures(only, zone);
    }
    let state = |scene: &Scene<'_>| scene.press.map(|press| press.state);
    let has_ended = operation.state.has_ended();
    scenes.sort_by_key(|(_, scene)| {
        !has_ended || state(scene).is_none_or(|state| state == PressState::Confirmed)
    });
    let folded = |(place, scene): &(usize, Scene<'_>), is_open: bool| {
        html! {
            details.listing id={ "scene-" (place) } open[is_open] {
                summary {
                    strong { bdi { (scene.subject) } }
                    span.brief { (scene.action().unwrap_or("Other pictures of this run".into())) }
                    @match state(scene) {
                        Some(PressState::Unconfirmed) => span.badge.bad { "Not confirmed" },
                        Some(PressState::Failed) => span.badge.bad { "Failed" },
                        Some(PressState::Planned) if has_ended => span.badge.warn { "Not pressed" },
                        _ => {}
                    }
                }
                (pictures(scene, zone))
            }
        }
    };
    let (first, rest) = scenes.split_at(scenes.len().min(SCENES_UNFOLDED));
    html! {
        div.listings { @for (place, scene) in first.iter().enumerate() { (folded(scene, place == 0)) } }
        @if !rest.is_empty() {
            details #scenes {
                summary { "Show " (count(rest.iter().map(|(_, scene)| scene.shots.len()).sum(), "more screenshot")) }
                div.listings { @for scene in rest { (folded(scene, false)) } }
            }
        }
    }
}

/// Before and after are large, and the others are thumbnails. `zoom.js` finds them by their `data-zoom`.
fn pictures(scene: &Scene<'_>, zone: Tz) -> Markup {
    let address = |shot: &Shot| format!("/console/screenshots/{}", shot.sha256);
    let zoomable = |shot: &Shot, moment: &str, size: &str| {
        let marks = scene.mark(shot).map(|mark| match mark {
            Mark::Nights(Focus { x, y, width, height }) => format!("at/{x},{y},{width},{height}"),
            Mark::ChangesSince(before) => format!("since/{}", before.sha256),
        });
        let picture = html! {
            a.shot href=(address(shot)) data-zoom=(moment) {
                img src={ (address(shot)) (size) } alt=(description(shot, scene)) loading="lazy";
                @if let Some(marks) = marks { img.marks src={ (address(shot)) "/" (marks) } alt="" loading="lazy"; }
            }
        };
        figure(shot, scene, scene.mark(shot), zone, picture)
    };
    let is_paired = |shot: &Shot| scene.pair.is_some_and(|(before, after)| [before, after].contains(&shot));
    html! {
        div.stack data-scene=(scene.subject) {
            @if let Some((before, after)) = scene.pair {
                div.pair { (zoomable(before, "Before", "")) (zoomable(after, "After", "")) }
            }
            div.thumbnails {
                @for shot in scene.shots.iter().filter(|shot| !is_paired(shot)) {
                    (zoomable(shot, if shot.step == ShotKind::BeforePress { "Press" } else { "" }, "/small"))
                }
            }
        }
    }
}

/// With a margin, so that the mark hides nothing of the nights.
pub fn around(Focus { x, y, width, height }: Focus) -> Region {
    let [width, height] = [width, height].map(|length| length.saturating_add(6));
    Region { x: x.saturating_sub(3), y: y.saturating_sub(3), width, height }
}

/// To lie over a picture, which itself stays as it was taken.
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

pub async fn focus(
    visitor: Visitor,
    Path((sha256, place)): Path<(String, String)>,
) -> Result<impl IntoResponse> {
    let [Ok(x), Ok(y), Ok(width), Ok(height)] = Vec::from_iter(place.split(',').map(str::parse))[..] else {
        return Err(Invalid::value(&place, "is no place in a picture").into());
    };
    let png = visitor.gateway.screenshots.load(&visitor.caller, &sha256).await?;
    let marked = Difference::at(&png, around(Focus { x, y, width, height }))?;
    Ok(([(CONTENT_TYPE, "image/svg+xml")], marks(&marked).into_string()))
}
