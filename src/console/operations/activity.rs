//! The operations, with those that need a person first.

use maud::{Markup, html};
use strum::VariantNames;

use crate::{
    console::{
        parts::{Names, address, frame, options, record, words},
        request::{Fields, Tab, Viewer, error},
    },
    domain::{Action, Invalid, Operation, Search, State, period},
    operations::{Found, SearchRequest},
    runtime::Result,
};

const FILTERS: [&str; 7] = ["account", "listing", "state", "action", "actor", "from", "to"];

fn search_names() -> Vec<&'static str> {
    [&["q"][..], &FILTERS].concat()
}

/// The API spells the listing's filter otherwise.
fn with_aliases(query: Fields) -> Fields {
    query.renamed("listing_id", "listing")
}

/// The search of an export, which also takes the parameters in `more`. A filter that was ignored would widen it unseen.
pub fn exact_search(query: &Fields, more: &[&str]) -> std::result::Result<SearchRequest, Invalid> {
    let query = with_aliases(query.clone());
    query.check_names(&[&search_names()[..], more].concat())?;
    search(&query)
}

/// Here `to` is the last day, and included.
fn search(query: &Fields) -> std::result::Result<SearchRequest, Invalid> {
    let search = Search {
        account: query.parsed("account")?,
        listing: query.parsed("listing")?,
        state: query.choice("state")?,
        action: query.choice("action")?,
        actor: query.given("actor").map(str::to_owned),
        period: period(query.day("from")?, query.day("to")?)?,
        ..Search::default()
    };
    Ok(SearchRequest { search, question: query.text("q").to_owned(), limit: None })
}

/// Those that need a person, and the others. A later page continues only one of the two.
async fn find(viewer: &Viewer, query: &Fields) -> Result<Vec<(bool, Found)>> {
    let mut lists = Vec::new();
    for needs_a_person in [true, false] {
        if !query.has("before") || query.has("urgent") == needs_a_person {
            let mut request = search(query)?;
            request.search.needs_a_person = Some(needs_a_person);
            request.search.before = query.given("before").map(str::to_owned);
            lists.push((needs_a_person, viewer.gateway.history.search(&viewer.caller, request).await?));
        }
    }
    Ok(lists)
}

pub async fn page(viewer: Viewer, query: Fields) -> error::Result<Markup> {
    let query = with_aliases(query);
    let names = viewer.gateway.listing_names.seen_by(&viewer.caller).await?;
    let inside = html! {
        div.stack {
            h1 { "Activity" }
            (search_form(&viewer, &query, &names))
            @match find(&viewer, &query).await {
                Ok(lists) => (results(&viewer, &query, &lists, &names)),
                Err(failure) => (error::problem(&failure, &names)),
            }
        }
    };
    Ok(viewer.page(Tab::Activity, "Activity", inside))
}

fn search_form(viewer: &Viewer, query: &Fields, names: &Names) -> Markup {
    let select = |label: &str, name: &str, all: Vec<(String, String)>| {
        html! { label { (label) select name=(name) { option value="" { "Any" } (options(query.text(name), all)) } } }
    };
    let states = State::VARIANTS
        .iter()
        .filter_map(|name| Some((name.to_string(), words::state_name(name.parse().ok()?).into())));
    html! {
        form.stack role="search" action="/console/operations" {
            div.search {
                input type="search" name="q" value=(query.text("q")) aria-label="Search" maxlength="200" placeholder="Who blocked this week?";
                button.primary { "Search" }
            }
            details open[FILTERS.iter().any(|name| query.has(name))] {
                summary { "Filters" }
                div.fields {
                    (select("Account", "account", viewer.accounts().map(|account| (account.name.to_string(), account.name.to_string())).collect()))
                    (select("Listing", "listing", names.keys().map(|id| (id.to_string(), words::listing(id, names))).collect()))
                    (select("State", "state", states.collect()))
                    (select("Kind", "action", Action::VARIANTS.iter().map(|name| (name.to_string(), words::capitalised(name))).collect()))
                    label { "Who" input name="actor" value=(query.text("actor")) placeholder="A token’s name" autocapitalize="none"; }
                    label { "First day" input type="date" name="from" value=(query.text("from")); }
                    label { "Last day" input type="date" name="to" value=(query.text("to")); }
                    button { "Apply" }
                }
            }
        }
    }
}

fn results(viewer: &Viewer, query: &Fields, lists: &[(bool, Found)], names: &Names) -> Markup {
    let understood = &lists[0].1.understood;
    let is_narrowed = query.has("q") || FILTERS.iter().any(|name| query.has(name));
    let exported = query.only(&search_names());
    let same = exported.query(&[]);
    html! {
        @if is_narrowed {
            p.facts {
                @if let Some(action) = understood.action { span { "Kind: " (action) } }
                @if let Some(state) = understood.state { span { (words::state_name(state)) } }
                @if let Some(days) = understood.period.filter(|_| query.has("from") == query.has("to")) {
                    span { "Made on, or for the nights of, " (words::nights(days)) }
                }
                @if let Some(listing) = &understood.listing { span { bdi { (words::listing(listing, names)) } } }
                @if let Some(start) = &understood.id_start { span { "Ids that begin with op_" (start) } }
                @if understood.words == ["undo"] { span { "Undos, and what they undid" } }
                @else if !understood.words.is_empty() { span { "Names with “" (understood.words.join(" ")) "”" } }
                span { a href="/console/operations" { "Show everything" } }
            }
        }
        @if lists.iter().all(|(_, found)| found.operations.is_empty()) {
            @if let [first, others @ ..] = &lists[0].1.not_understood[..] {
                (frame::empty("Nothing matches", html! {
                    "I did not understand “" (first) "”" @for word in others { ", “" (word) "”" }
                    ". Search by a guest, a listing, a kind such as “blocked”, or days such as “16 June” or “last 7 days”."
                }))
            } @else if is_narrowed {
                (frame::empty("Nothing matches", html! { "Only what went through the gateway is here. Try fewer words, or other days." }))
            } @else {
                (frame::empty("Nothing has happened yet", html! { "Every reply and calendar change appears here, with its screenshots." }))
            }
        } @else {
            @for (is_urgent, found) in lists {
                @if let Some(oldest) = found.operations.last() {
                    h2 { @if *is_urgent { "Needs you" } @else { "Newest first" } }
                    ul.list.card { @for operation in &found.operations { (row(viewer, operation)) } }
                    @if found.has_more {
                        @let older = query.query(&[("before", &oldest.id), ("urgent", if *is_urgent { "1" } else { "" })]);
                        p { a.button href={ "/console/operations?" (older) } { "Older" } }
                    }
                }
            }
            p.row {
                a href={ "/console/export/report.html?" (same) } { "Download these as a report" }
                @if understood.names_someone() {
                    a href={ "/console/export/report.html?" (exported.query(&[("screenshots", "1")])) } {
                        "With screenshots, which show other guests and listings"
                    }
                }
                a href={ "/console/export/ledger.csv?" (same) } { "Ledger as CSV" }
                a href={ "/console/export/ledger.jsonl?" (same) } { "Ledger as JSON Lines" }
            }
        }
    }
}

fn row(viewer: &Viewer, operation: &Operation) -> Markup {
    html! {
        li {
            div {
                a.whole href=(address(&operation.id)) { (record::title(operation)) }
                @if let Some(reply) = operation.reply() { p.snippet dir="auto" { (words::typed(reply.text.as_str())) } }
                p.facts {
                    (record::place(operation))
                    @if viewer.has_several_accounts() { span { "Account " (operation.account) } }
                    (record::people(operation))
                }
            }
            div.aside { (words::badge(operation)) span.quiet { (words::moment(operation.created_at, viewer.zone(&operation.account))) } }
        }
    }
}
