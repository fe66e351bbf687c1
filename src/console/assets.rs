//! The style sheet, the scripts and the icon, which ship in the binary.

use axum::{
    extract::Path,
    http::header,
    response::{IntoResponse, Response},
};

use super::request::no_page;

pub const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/frame.css"),
    include_str!("assets/operation.css"),
    include_str!("assets/nights.css"),
);

pub async fn serve(Path(name): Path<String>) -> Response {
    let (kind, text) = match name.as_str() {
        "console.css" => ("text/css", STYLE),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        "console.js" => ("text/javascript", include_str!("assets/console.js")),
        "requests.js" => ("text/javascript", include_str!("assets/requests.js")),
        "follow.js" => ("text/javascript", include_str!("assets/follow.js")),
        "typed.js" => ("text/javascript", include_str!("assets/typed.js")),
        "mend.js" => ("text/javascript", include_str!("assets/mend.js")),
        "nights.js" => ("text/javascript", include_str!("assets/nights.js")),
        "zoom.js" => ("text/javascript", include_str!("assets/zoom.js")),
        "live-view.js" => ("text/javascript", include_str!("assets/live-view.js")),
        _ => return no_page().await.into_response(),
    };
    ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text).into_response()
}
