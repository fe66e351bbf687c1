//! Breaking the write path on purpose. `docs/chaos.md` has the method.

pub mod browser_calls;
mod call_name;
mod intent;
mod judge;
pub mod kills;
mod relay;
mod rig;
mod run;
mod series;
pub mod store_calls;

pub use rig::Victim;
pub use run::{Size, run};
pub use series::Kind;

#[tokio::test]
#[ignore = "wide"]
async fn a_short_chaos_run_writes_nothing_wrong() {
    run(Size { writes: 12, seed: 3, mishap_every: 3, nodes: 1 }).await;
}
