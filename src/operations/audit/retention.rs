//! Removing old screenshots and calls of the fallback tools, which can hold door codes.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::Duration,
};

use chrono::{TimeDelta, Utc};

use crate::{
    domain::{Operation, StepKind},
    evidence::PictureFile,
    runtime::{Pictures, Result, Retention, Runtime, Settings, Tasks},
    store::{GATEWAY, Store, Transaction},
};

const EVERY: Duration = Duration::from_hours(1);
/// Without a `max_age`.
const CALLS_KEPT: Duration = Duration::from_hours(30 * 24);
/// A picture this young may be on its way to its operation, or to whoever asked for it.
const YOUNGEST: Duration = Duration::from_mins(15);
/// Pictures to a transaction, so that no write waits long for the store.
const BATCH: usize = 100;

impl Retention {
    /// Why the picture should go, while all of them take `total` bytes.
    fn reason(&self, picture: &PictureFile, total: u64) -> Option<String> {
        let age = picture.written.elapsed().ok().filter(|age| *age >= YOUNGEST)?;
        let too_old = self.max_age.filter(|most| age > *most);
        let too_old = too_old
            .map(|most| format!("older than {}", humantime_serde::re::humantime::format_duration(most)));
        too_old.or(self
            .max_size
            .filter(|most| total > most.0)
            .map(|most| format!("the oldest beyond {}", most.display().si())))
    }
}

#[derive(Debug, Default)]
pub struct Pruned {
    pub removed: usize,
    /// Due, but held by an operation that is open, unresolved or altered.
    pub spared: usize,
    pub bytes_left: u64,
}

pub struct Pruner {
    store: Store,
    settings: Arc<Settings>,
    pictures: Arc<Pictures>,
    tasks: Tasks,
}

impl Pruner {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { store, settings, pictures, tasks, .. } = runtime.clone();
        Arc::new(Self { store, settings, pictures, tasks })
    }

    pub fn start(self: &Arc<Self>) {
        let pruner = self.clone();
        self.tasks.spawn_until_stop(async move {
            loop {
                if let Err(error) = pruner.prune_browser_calls().await {
                    tracing::warn!(%error, "old calls of the fallback tools could not be removed");
                }
                if pruner.settings.retention.is_set() {
                    match pruner.prune().await {
                        Ok(Pruned { removed: 0, .. }) => {}
                        Ok(Pruned { removed, spared, .. }) => {
                            tracing::info!(removed, spared, "retention removed screenshots")
                        }
                        Err(error) => tracing::warn!(%error, "retention could not finish"),
                    }
                }
                tokio::time::sleep(EVERY).await;
            }
        });
    }

    /// Returns how many went.
    pub async fn prune_browser_calls(&self) -> Result<u64> {
        let age = TimeDelta::from_std(self.settings.retention.max_age.unwrap_or(CALLS_KEPT)).ok();
        let Some(oldest) = age.and_then(|age| Utc::now().checked_sub_signed(age)) else { return Ok(0) };
        Ok(self.store.remove_browser_calls_before(oldest).await?)
    }

    /// Oldest first. The record is committed before a file goes, so a crash leaves no picture unaccounted for.
    pub async fn prune(&self) -> Result<Pruned> {
        let (retention, pictures) = (&self.settings.retention, self.pictures.files.all().await?);
        let mut pruned =
            Pruned { bytes_left: pictures.iter().map(|file| file.bytes).sum(), ..Pruned::default() };
        for batch in pictures.chunks(BATCH) {
            if retention.reason(&batch[0], pruned.bytes_left).is_none() {
                break;
            }
            let mut transaction = self.store.begin().await?;
            let mut removal = Removal::begin(&mut transaction).await?;
            let mut going = Vec::new();
            for picture in batch {
                let Some(reason) = retention.reason(picture, pruned.bytes_left) else { break };
                if removal.take(&mut transaction, &picture.sha256, reason).await? {
                    pruned.bytes_left -= picture.bytes;
                    going.push(picture);
                } else {
                    pruned.spared += 1;
                }
            }
            removal.record(&mut transaction).await?;
            transaction.commit().await?;
            going.iter().try_for_each(|picture| self.pictures.files.remove(picture))?;
            pruned.removed += going.len();
        }
        Ok(pruned)
    }
}

struct Removal {
    of_open_work: HashSet<String>,
    /// Each operation that may give up its pictures, with what it has given up. `None` for one that may not.
    holders: BTreeMap<String, Option<(Operation, Vec<String>)>>,
}

impl Removal {
    async fn begin(transaction: &mut Transaction) -> Result<Self> {
        let open = transaction.queued_operations().await?;
        let shots = open.into_iter().flat_map(|operation| operation.screenshots);
        Ok(Self { of_open_work: shots.map(|shot| shot.sha256).collect(), holders: BTreeMap::new() })
    }

    /// Marks the picture as removed, unless any operation that holds it still needs it.
    async fn take(&mut self, transaction: &mut Transaction, sha256: &str, reason: String) -> Result<bool> {
        let (ids, now) = (transaction.operations_showing(sha256).await?, Utc::now());
        for id in &ids {
            if !self.holders.contains_key(id) {
                let holder =
                    transaction.intact_operation(id).await?.filter(|holder| !holder.needs_its_pictures());
                self.holders.insert(id.clone(), holder.map(|holder| (holder, Vec::new())));
            }
        }
        if self.of_open_work.contains(sha256) || ids.iter().any(|id| self.holders[id].is_none()) {
            return Ok(false);
        }
        for id in &ids {
            let Some(Some((holder, removed))) = self.holders.get_mut(id) else { continue };
            for shot in holder
                .screenshots
                .iter_mut()
                .filter(|shot| shot.sha256 == sha256 && shot.removed_at.is_none())
            {
                shot.removed_at = Some(now);
                removed.push(format!("{} {sha256} ({reason})", shot.step));
            }
        }
        transaction.add_removal(sha256, now, &reason).await?;
        Ok(true)
    }

    async fn record(self, transaction: &mut Transaction) -> Result<()> {
        for (mut holder, removed) in
            self.holders.into_values().flatten().filter(|(_, removed)| !removed.is_empty())
        {
            transaction.record(&mut holder, GATEWAY, StepKind::PicturesRemoved, &removed.join("; ")).await?;
        }
        Ok(())
    }
}
