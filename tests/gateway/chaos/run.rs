//! A chaos run, and its figures.

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use futures_util::future::join_all;
use serde_json::Value;

use super::{
    client,
    intent::Intent,
    judge::{self, Asked},
    mayhem::Mayhem,
    plan::{CLIENTS, Planned, Size, accounts_for, listings_for, plan},
    rig::Rig,
};
use crate::harness::*;

const NO_FAULT: &str = "no fault";
/// A write with several operations ends as the first of these that any of them has.
const ENDS: [&str; 6] = ["confirmed", "unconfirmed", "partial", "failed", "aborted", "refused"];

struct Done {
    asked: Vec<Asked>,
    operations: Vec<Value>,
    met: BTreeSet<String>,
}

impl Done {
    fn end(&self) -> usize {
        let is_reached = |end: &&str| self.operations.iter().any(|operation| operation["state"] == *end);
        ENDS.iter().position(is_reached).unwrap_or(ENDS.len() - 1)
    }
}

pub async fn run(size @ Size { writes, seed, nodes, .. }: Size) {
    let (began, listings) = (Instant::now(), listings_for(writes).to_string());
    let (site, settings) =
        (&["--signed-in", "--listings", &listings], &format!("page_timeout = \"45s\"\n{USUAL_WAITS}"));
    let world = if nodes > 1 {
        World::of_nodes(nodes, site, settings)
    } else {
        let world = World::unserved(site, settings);
        accounts_for(nodes).iter().for_each(|account| world.add_account(account));
        world
    };
    let planned = plan(size, &world.site.state().await);
    block_what_is_to_be_opened(&world, &planned).await;
    let (rig, mayhem, count) = (Rig::with_nodes(world, nodes).await, Mayhem::default(), Cell::new(0));
    let client = async |number| {
        let mut done = Vec::new();
        for one in planned.iter().skip(number).step_by(CLIENTS) {
            done.push(write(&rig, &mayhem, one).await);
            if count.replace(count.get() + 1) % 50 == 49 {
                println!("{} of {writes} writes after {} s", count.get(), began.elapsed().as_secs());
            }
        }
        done
    };
    let done: Vec<_> = join_all((0..CLIENTS).map(client)).await.into_iter().flatten().collect();
    let asked: Vec<_> = done.iter().flat_map(|one| one.asked.clone()).collect();
    let findings = rig.verdict(&asked).await;

    let approved: Vec<_> = done.iter().filter(|one| one.asked[0].approved).collect();
    let requests = rig.world.site.writes().await.len();
    println!(
        "\n{writes} writes, seed {seed}, {} s: {} approved, {requests} requests at the site.",
        began.elapsed().as_secs(),
        approved.len()
    );
    print_ends(&approved, &mayhem);
    println!("\n| Wrong | Found |\n|---|---|");
    for wrong in [
        judge::DUPLICATE,
        judge::UNAPPROVED,
        judge::FALSE_CONFIRMED,
        judge::DENIED,
        judge::LOST,
        judge::STRAY,
    ] {
        println!("| {wrong} | {} |", findings.iter().filter(|(kind, _)| *kind == wrong).count());
    }
    for one in approved.iter().filter(|one| one.end() > 0) {
        let stories = Vec::from_iter(one.operations.iter().map(judge::story));
        println!("Not confirmed, having met {:?}: {}", one.met, stories.join(" and "));
    }
    assert!(findings.is_empty(), "{findings:#?}");
    let calm: Vec<_> = approved.iter().filter(|one| one.met.is_empty()).collect();
    let confirmed = calm.iter().filter(|one| one.end() == 0).count();
    assert!(
        confirmed * 1000 >= calm.len() * 995,
        "of {} writes that met no fault, {confirmed} were confirmed",
        calm.len()
    );
}

async fn write(rig: &Rig, mayhem: &Mayhem, planned: &Planned) -> Done {
    let (began, since, over) = (Instant::now(), rig.last_step().await.0, Cell::new(false));
    let write = async {
        let (asked, operations) = client::carry_out(rig, planned, since).await;
        over.set(true);
        mayhem.answer_challenges(rig).await;
        Done { asked, operations, met: mayhem.met_by(planned, began) }
    };
    tokio::join!(write, mayhem.accompany(rig, planned, since, &over), mayhem.attend(rig, || over.get())).0
}

async fn block_what_is_to_be_opened(world: &World, planned: &[Planned]) {
    for one in planned {
        if let Intent::Calendar(edits) = &one.intent
            && edits[0].setting == "open"
        {
            let mut change = edits[0].change();
            change["state"] = "blocked".into();
            world.site.control("calendar-edit", change).await;
        }
    }
}

/// A write that met several mishaps counts under each.
fn print_ends(approved: &[&Done], mayhem: &Mayhem) {
    let mut rows = BTreeMap::<_, [usize; ENDS.len()]>::new();
    for one in approved {
        for name in one.met.iter().map(String::as_str).chain(one.met.is_empty().then_some(NO_FAULT)) {
            rows.entry((name != NO_FAULT, name)).or_default()[one.end()] += 1;
        }
    }
    println!("\n| Met | Times | Writes | {} |\n|---|---|---|{}", ENDS.join(" | "), "---|".repeat(ENDS.len()));
    for ((_, name), ends) in rows {
        let cells = ends.map(|count| count.to_string()).join(" | ");
        println!("| {name} | {} | {} | {cells} |", mayhem.times(name), ends.iter().sum::<usize>());
    }
}
