//! A chaos run. It is made in parts, each with a seed and a world of its own.

mod client;
mod figures;
mod mayhem;
mod mishaps;
mod plan;
mod schedules;

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    panic::AssertUnwindSafe,
    time::Instant,
};

use futures_util::{FutureExt, future::join_all};
use tokio::sync::Mutex;

use self::{
    figures::{Done, Figures},
    mayhem::{Mayhem, Target},
    plan::{Planned, plan},
    schedules::Stay,
};
use super::{
    judge::{Asked, story},
    rig::Rig,
};
use crate::harness::*;
pub use plan::accounts_for;

const CLIENTS: usize = 4;
const LARGEST_PART: usize = 500;
/// A reading lasts one and a half times `page_timeout`, which must be less than the minute of a freeze. A mend
/// would outlive the few seconds of a redesign.
const SETTINGS: &str = "page_timeout = \"38s\"\nmend_reads = false";

#[derive(Clone, Copy)]
pub struct Size {
    pub writes: usize,
    pub seed: u64,
    /// One write in so many sets off a mishap.
    pub mishap_every: usize,
    pub nodes: usize,
}

impl Size {
    /// Whether it has one of everything, as far as it has room. A shorter run leaves out what takes a minute.
    fn is_thorough(self) -> bool {
        self.writes >= 30
    }

    fn listings(self) -> usize {
        (self.writes / 40 + 1).clamp(3, 12)
    }
}

pub async fn run(size: Size) {
    let (began, parts) = (Instant::now(), size.writes.div_ceil(LARGEST_PART));
    let (mut total, mut broken) = (Figures::default(), Vec::new());
    for index in 0..parts {
        let size = Size { writes: (size.writes + index) / parts, seed: size.seed + index as u64, ..size };
        if AssertUnwindSafe(part(size, &mut total)).catch_unwind().await.is_err() {
            broken.push(size.seed);
        }
    }
    if parts > 1 {
        total.print(&format!("All {parts} parts, {} s", began.elapsed().as_secs()));
    }
    let (calm, confirmed) = total.undisturbed();
    assert!(broken.is_empty(), "the parts with these seeds broke off: {broken:?}");
    assert!(total.findings.is_empty(), "{:#?}", total.findings);
    assert!(confirmed * 1000 >= calm * 995, "of {calm} writes that met no fault, {confirmed} were confirmed");
}

async fn part(size: Size, total: &mut Figures) {
    let (began, mut world) = (Instant::now(), world_for(size));
    world.keep_folder(true);
    println!("\nSeed {} runs in {}", size.seed, world.dir().display());
    let site = world.site.state_of(0).await;
    let planned = plan(size, &site, &Stay::book_some(&world.site).await);
    block_what_is_to_be_opened(&world, &planned).await;
    let mut rig = Rig::with_nodes(world, size.nodes).await;
    let (asked, done) = write_all(&rig, &planned).await;
    let findings = rig.verdict(&asked).await;

    let requests = items(&rig.world.site.state_of(0).await["writes"]).to_vec();
    let figures = Figures { done, requests, findings };
    figures.print(&format!("Seed {}, {} s", size.seed, began.elapsed().as_secs()));
    println!();
    for Done { planned, met, operations, .. } in figures.approved().filter(|one| !one.is_confirmed()) {
        let stories = Vec::from_iter(operations.iter().map(story)).join(" and ");
        println!("Write {} ({}) met {met:?}, and was not confirmed: {stories}", planned.number, planned.kind);
    }
    figures.findings.iter().for_each(|(wrong, case)| println!("WRONG, among the {wrong}: {case}"));
    let (calm, confirmed) = figures.undisturbed();
    if figures.findings.is_empty() && confirmed == calm {
        rig.world.keep_folder(false);
    } else {
        println!("Its data and serve.log are kept in {}", rig.world.dir().display());
    }
    total.add(figures);
}

fn world_for(size: Size) -> World {
    let listings = size.listings().to_string();
    let (site, settings) = (&["--signed-in", "--listings", &listings], &format!("{SETTINGS}\n{USUAL_WAITS}"));
    if size.nodes > 1 {
        return World::of_nodes(size.nodes, site, settings);
    }
    let world = World::unserved(site, settings);
    accounts_for(size.nodes).iter().for_each(|account| world.add_account(account));
    world
}

async fn block_what_is_to_be_opened(world: &World, planned: &[Planned]) {
    for edit in planned.iter().flat_map(|one| one.intent.edits()).filter(|edit| edit.setting == "open") {
        let mut change = edit.change();
        change["state"] = "blocked".into();
        world.site.control("calendar-edit", change).await;
    }
}

/// Each client takes the next write that is left, and has its thread to itself meanwhile.
async fn write_all(rig: &Rig, planned: &[Planned]) -> (Vec<Asked>, Vec<Done>) {
    let threads: HashMap<_, _> =
        planned.iter().filter_map(|one| Some((one.intent.thread()?, Mutex::new(())))).collect();
    let (began, mayhem, over) = (Instant::now(), Mayhem::default(), Cell::new(false));
    let (left, made) = (RefCell::new(planned.iter()), RefCell::new(Vec::new()));
    let next = || left.borrow_mut().next();
    let client = async |_| {
        while let Some(one) = next() {
            let _alone = match one.intent.thread() {
                Some(thread) => Some(threads[thread].lock().await),
                None => None,
            };
            let written = write(rig, &mayhem, one).await;
            let mut made = made.borrow_mut();
            made.push(written);
            if made.len() % 50 == 0 {
                println!("{} of {} writes after {} s", made.len(), planned.len(), began.elapsed().as_secs());
            }
        }
    };
    let clients = async {
        join_all((0..CLIENTS).map(client)).await;
        over.set(true);
    };
    tokio::join!(clients, mayhem.attend(rig, &over));
    let (mut all_asked, mut all_done) = (Vec::new(), Vec::new());
    for (asked, done, during) in made.take() {
        all_asked.extend(asked);
        // Only now is it known of every mishap whether it struck.
        all_done.push(Done { met: mayhem.met_by(&done.planned, during), ..done });
    }
    (all_asked, all_done)
}

/// Also returns when it began and ended.
async fn write(rig: &Rig, mayhem: &Mayhem, planned: &Planned) -> (Vec<Asked>, Done, (Instant, Instant)) {
    let (began, since, over) = (Instant::now(), rig.last_step().await.0, Cell::new(false));
    let write = async {
        let written = client::carry_out(rig, planned, since).await;
        over.set(true);
        mayhem.free_accounts(rig).await;
        (written, Instant::now())
    };
    // The mishap is polled first, since it may have to be there for the write's first page.
    let mishap = mayhem.accompany(Target { rig, planned, since, over: &over });
    let (was_struck, ((mut asked, operations), ended)) = tokio::join!(mishap, write);
    asked[0].approved &= mayhem.overtaken.get() != Some(planned.number);
    (
        asked,
        Done { planned: planned.clone(), operations, was_struck, met: Default::default() },
        (began, ended),
    )
}
