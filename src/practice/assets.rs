//! The site's scripts, styles and pictures, embedded in the program.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, DirEntry, include_dir};

pub static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/fixtures/site");

/// Where the files are served. It changes with their content, so browsers may keep them for good.
pub static BASE: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    digest(&FILES, &mut hasher);
    format!("/static/{:016x}", hasher.finish())
});

fn digest(folder: &Dir, hasher: &mut DefaultHasher) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(folder) => digest(folder, hasher),
            DirEntry::File(file) => file.contents().hash(hasher),
        }
    }
}

pub fn url(path: &str) -> String {
    format!("{}/{path}", *BASE)
}

pub fn text(path: &str) -> &'static str {
    FILES.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_default()
}

pub async fn file(Path((_version, path)): Path<(String, String)>) -> Response {
    let kind = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=31536000, immutable")];
    match FILES.get_file(&path) {
        Some(file) => (headers, file.contents()).into_response(),
        None if path == "bundle.js" => (headers, super::bundle::SCRIPT.as_str()).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
