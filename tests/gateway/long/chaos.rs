//! `make chaos`.

use crate::chaos;

fn setting<T: std::str::FromStr>(name: &str, usual: T) -> T {
    std::env::var(name)
        .map_or(usual, |text| text.trim().parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

#[tokio::test]
#[ignore = "long"]
async fn a_season_of_writes_under_faults_and_kills_writes_nothing_wrong() {
    let size = chaos::Size {
        writes: setting("CHAOS_WRITES", 2000),
        seed: setting("CHAOS_SEED", 1),
        mishap_every: setting("CHAOS_MISHAP_EVERY", 8),
        nodes: setting("CHAOS_NODES", 1),
    };
    chaos::run(size).await;
}
