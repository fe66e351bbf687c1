//! Reads the page that lists an account's listings: the response embedded in it, or else its rows.

use scraper::ElementRef;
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
    let page = document(html)?;
    let scripts = pack.entry("listings.data").select(page.root_element());
    let data = scripts
        .iter()
        .filter_map(|script| serde_json::from_str::<Value>(&script.text().collect::<String>()).ok());
    for data in data {
        let Some(holder) = holder_of(&data, "listingsOfAllTypes") else { continue };
        let connection = &holder["listingsOfAllTypes"];
        if connection["pageInfo"]["hasNextPage"] == true {
            let why = "the page holds only some of the listings; ask for each by `listing_id`";
            return Err(Unreadable::new("listings.data", why));
        }
        if let Some(listings) = embedded(connection) {
            return Ok(listings);
        }
    }
    let row = pack.entry("listings.row");
    let rows: Vec<_> = row.select(page.root_element()).into_iter().filter_map(from_row).collect();
    if rows.is_empty() {
        Err(Unreadable::new(&row.name, "not found while reading the listings"))
    } else {
        Ok(rows)
    }
}

fn embedded(connection: &Value) -> Option<Vec<Listing>> {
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
}
