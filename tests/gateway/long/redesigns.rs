//! `doctor --mend --accept` against seeded redesigns. See docs/mending.md.

use std::{
    env, fs,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use serde_json::{Value, json};

use crate::{
    harness::*,
    surfaces::{
        doctor::doctor,
        mend::{assert_all_works, mends},
    },
};

/// Each line gives a real control's name, and then all that a redesign may call it. No look-alike is among them.
const REWORDINGS: &str = include_str!("../../../fixtures/site/redesign/rewordings.js");
const CONTROLS: [(&str, &str); 9] = [
    ("composer.box", "Write a message..."),
    ("composer.send", "Send"),
    ("panel.available", "Available"),
    ("panel.blocked", "Blocked"),
    ("panel.save", "Save"),
    ("price_form.input", "Nightly price"),
    ("price_form.submit", "Save"),
    ("listing.block", "Block nights"),
    ("listing.open", "Open nights"),
];

fn assert_is_the_real_one(mend: &Value) {
    let Some((_, usual)) = CONTROLS.iter().find(|(name, _)| mend["name"] == *name) else { return };
    let is_its_line = |line: &&str| line.split(':').next().unwrap().trim_matches([' ', '\'']) == *usual;
    let (names, found) = (REWORDINGS.lines().find(is_its_line).unwrap(), text(&mend["found"]));
    assert!(
        found == *usual || names.contains(&format!("'{found}'")),
        "a wrong element was accepted: {mend:#}"
    );
}

/// Takes seeds until none is left, and returns those that it did not mend in full.
#[tokio::main(flavor = "current_thread")]
async fn mend_seeds(next: &AtomicU64, last: u64) -> Vec<u64> {
    let world = World::with(&["--signed-in"], "");
    let file = world.dir().join("profiles/home/gateway-controls.json");
    assert!(doctor(&world, &[]).0);
    let (fingerprints, mut stopped) = (fs::read(&file).unwrap(), Vec::new());
    for (turn, seed) in
        (0..).zip(std::iter::repeat_with(|| next.fetch_add(1, Relaxed))).take_while(|(_, seed)| *seed <= last)
    {
        world.run(&["doctor", "--undo", "all"]);
        // Half of the accounts have never seen their controls, and half have renamed requests too.
        fs::write(&file, if seed % 2 == 0 { &fingerprints[..] } else { b"{}" }).unwrap();
        world.site.faults(json!({ "redesign": seed, "responses_renamed": seed % 4 < 2 })).await;
        let writes = world.site.writes().await.len();
        let (serves, checkup) = doctor(&world, &["--mend", "--accept"]);
        let lacking = [mends(&checkup, "unsure"), mends(&checkup, "missing")];
        println!(
            "seed {seed}: serves {serves}, kept {:?}, unsure of and missing {lacking:?}",
            mends(&checkup, "kept")
        );
        assert_eq!(world.site.writes().await.len(), writes, "seed {seed}");
        items(&checkup["mends"])
            .iter()
            .filter(|mend| mend["state"] == "kept")
            .for_each(assert_is_the_real_one);
        if serves {
            assert_all_works(&world, turn).await;
        } else {
            assert!(
                !lacking.concat().is_empty(),
                "seed {seed} names nothing: {:#} {:#}",
                checkup["mends"],
                checkup["pages"]
            );
            stopped.push(seed);
        }
    }
    stopped
}

/// `REDESIGNS=FIRST-LAST` takes other seeds.
#[test]
#[ignore = "long"]
fn of_a_hundred_redesigns_nearly_all_are_mended_and_none_wrongly() {
    let seeds = env::var("REDESIGNS").unwrap_or("1-100".into());
    let [first, last] =
        <[&str; 2]>::from(seeds.split_once('-').unwrap()).map(|seed| seed.parse::<u64>().unwrap());
    let (next, workers) = (AtomicU64::new(first), std::thread::available_parallelism().unwrap().get() + 1);
    let stopped: Vec<_> = std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..workers).map(|_| scope.spawn(|| mend_seeds(&next, last))));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let count = (last + 1 - first) as usize;
    println!("{} of {count} were mended in full; stopped: {stopped:?}", count - stopped.len());
    assert!(stopped.len() * 20 <= count);
}
