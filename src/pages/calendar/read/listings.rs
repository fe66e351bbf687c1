//! Reads the page that lists an account's listings: the response embedded in it, or else its rows.

use std::sync::Arc;

use scraper::{ElementRef, Html};
use serde_json::Value;

use super::shape::holder_of;
use crate::{
    domain::Listing,
    pages::{
        Unreadable,
        read::{document, plain_id},
    },
    selectors::Pack,
};

/// The page names no currency and no nickname.
pub fn listings(pack: &Pack, html: &str) -> Result<Vec<Listing>, Unreadable> {
    listings_in(pack, &document(html)?)
}

pub fn listings_in(pack: &Pack, page: &Html) -> Result<Vec<Listing>, Unreadable> {
    let scripts = pack.entry("listings.data").select(page.root_element());
    let data = scripts
        .iter()
        .filter_map(|script| serde_json::from_str::<Value>(&script.text().collect::<String>()).ok());
    if let Some(told) = told_listings(&Vec::from_iter(data.map(Arc::new))) {
        return told;
    }
    let row = pack.entry("listings.row");
    let rows: Vec<_> = row.select(page.root_element()).into_iter().filter_map(from_row).collect();
    if rows.is_empty() {
        Err(Unreadable::new(&row.name, "not found while reading the listings"))
    } else {
        Ok(rows)
    }
}

/// The listings of all these answers together. `None` if no answer lists any in a form that we know.
pub fn told_listings(answers: &[Arc<Value>]) -> Option<Result<Vec<Listing>, Unreadable>> {
    let holders = answers.iter().filter_map(|answer| holder_of(answer, "listingsOfAllTypes"));
    let pages = Vec::from_iter(holders.map(|holder| &holder["listingsOfAllTypes"]));
    if pages.last()?["pageInfo"]["hasNextPage"] == true {
        let why = "the page holds only some of the listings; ask for each by `listing_id`";
        return Some(Err(Unreadable::new("listings.data", why)));
    }
    let mut all: Vec<Listing> = Vec::new();
    for listing in pages.into_iter().map(of_page).collect::<Option<Vec<_>>>()?.into_iter().flatten() {
        if all.iter().all(|known| known.listing_id != listing.listing_id) {
            all.push(listing);
        }
    }
    Some(Ok(all))
}

fn of_page(connection: &Value) -> Option<Vec<Listing>> {
    let listing = |edge: &Value| {
        Some(Listing {
            listing_id: plain_id(edge["node"]["id"].as_str()?)?.parse().ok()?,
            name: edge["node"]["nameOrPlaceholderName"].as_str()?.to_owned(),
            nickname: None,
            currency: None,
        })
    };
    connection["edges"].as_array()?.iter().map(listing).collect()
}

fn from_row(row: ElementRef) -> Option<Listing> {
    let name = row.text().map(str::trim).find(|text| !text.is_empty())?;
    Some(Listing {
        listing_id: row.attr("data-testid")?.parse().ok()?,
        name: name.to_owned(),
        nickname: None,
        currency: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_the_embedded_response_or_the_rows_give_the_listings_and_neither_is_an_error() {
        let read = |html: &str| {
            let names = |listing: Listing| format!("{} {}", listing.listing_id, listing.name);
            listings(&Pack::built_in(), html).map(|all| all.into_iter().map(names).collect::<Vec<_>>())
        };
        let edges = r#""edges": [{"node": {"id": "U3RheVN1cHBseUxpc3Rpbmc6Nw==", "nameOrPlaceholderName": "Sample"}}]"#;
        let script = |more: &str| {
            format!(
                r#"<script type="application/json">{{"a": [["b", {{"listingsOfAllTypes": {{{edges}{more}}}}}]]}}</script>"#
            )
        };
        assert_eq!(read(&script("")).unwrap(), ["7 Sample"]);
        assert_eq!(read(r#"<table><tbody><tr data-testid="8"><td>Loft<td>Listed"#).unwrap(), ["8 Loft"]);
        assert!(read(&script(r#", "pageInfo": {"hasNextPage": true}"#)).is_err());
        assert!(read("<table></table>").is_err());
    }

    #[test]
    fn listings_that_come_in_pages_are_given_only_once_the_last_is_in() {
        let page = |id: &str, has_next: bool| {
            let edges = serde_json::json!([{ "node": { "id": id, "nameOrPlaceholderName": "Sample" } }]);
            let page = serde_json::json!({ "edges": edges, "pageInfo": { "hasNextPage": has_next } });
            Arc::new(serde_json::json!({ "data": { "listingsOfAllTypes": page } }))
        };
        let pages = [page("7", true), page("7", true), page("8", false)];
        assert!(told_listings(&[]).is_none() && told_listings(&pages[..2]).unwrap().is_err());
        assert_eq!(told_listings(&pages).unwrap().unwrap().len(), 2);
    }
}
