//! What the use cases run on: settings, the data directory, tasks, locks, pacing, and sessions in Chrome.

mod accounts;
mod data_dir;
mod failure;
mod locks;
mod metrics;
mod node;
mod outbound;
mod pacing;
mod pictures;
mod secrets;
mod sessions;
mod settings;
mod tasks;

use std::sync::Arc;

use tokio::sync::{broadcast, watch};

pub use self::{
    accounts::{Accounts, no_account},
    data_dir::{
        DataDir,
        address::{Address, LocalService},
        files,
        fingerprints::Fingerprints,
        live_pack::LivePack,
        lock_database, unusable,
    },
    failure::{Failure, Result},
    locks::Locks,
    metrics::{Labels, Meters},
    node::{ThisNode, name_is_taken},
    outbound::client_for,
    pacing::Pacer,
    pictures::Pictures,
    secrets::{hash, secret},
    sessions::{
        Sessions,
        chromes::{Browser, Browsers, Chromes, TabSetup},
        reading::{Read, caveats_of, with_second_tries},
        session::{Loads, READ_PATIENCE, Session},
        sharing::Sharing,
    },
    settings::{Channel, FeedAddress, Notify, Retention, Settings, Webhook, Window, has_watched_display},
    tasks::Tasks,
};
pub use crate::store::clock;
use crate::{
    evidence::Evidence,
    store::{Store, Usage},
};

/// A service copies from this the parts that it uses, and never holds the whole.
#[derive(Clone)]
pub struct Runtime {
    pub dir: DataDir,
    pub settings: Arc<Settings>,
    pub store: Store,
    pub tasks: Tasks,
    /// Touched whenever an operation changes, or the watcher finds something.
    pub changed: watch::Sender<()>,
    pub node: Arc<ThisNode>,
    pub accounts: Accounts,
    pub address: Arc<Address>,
    pub pack: Arc<LivePack>,
    pub pacer: Arc<Pacer>,
    pub pictures: Arc<Pictures>,
    pub chromes: Arc<Chromes>,
    pub sessions: Arc<Sessions>,
    pub meters: Meters,
}

impl Runtime {
    /// Starts no Chrome. Writes use `browsers` in its place, if any are given.
    pub async fn open(
        usage: Usage,
        dir: DataDir,
        settings: Settings,
        database_url: Option<&str>,
        browsers: Option<Arc<dyn Browsers>>,
    ) -> Result<Self> {
        let (pack, name) = (Arc::new(LivePack::load(&dir)?), dir.node_name(&settings, database_url)?);
        let store = Store::open_as(usage, database_url, &dir.database()).await?;
        let node = Arc::new(ThisNode::of(&dir, &store, &settings, name).await?);
        let (settings, tasks, accounts) = (Arc::new(settings), Tasks::default(), Accounts(store.clone()));
        let pacer = Arc::new(Pacer::new(settings.pacing.clone(), tasks.clone()));
        let files = Evidence::new(dir.screenshots());
        let pictures = Arc::new(Pictures { files, store: store.clone(), node: node.clone() });
        let chromes = Arc::new(Chromes::new(dir.clone(), &settings));
        let sessions = Arc::new(Sessions {
            store: store.clone(),
            accounts: accounts.clone(),
            node: node.clone(),
            pack: pack.clone(),
            pacer: pacer.clone(),
            pictures: pictures.clone(),
            chromes: chromes.clone(),
            for_writes: browsers.unwrap_or_else(|| chromes.clone()),
            page_timeout: settings.page_timeout,
            checks: Default::default(),
            dir: dir.clone(),
            unknown_markup: broadcast::Sender::new(16),
        });
        let address = Arc::new(Address::new(dir.clone(), settings.clone()));
        let (changed, meters) = (watch::Sender::new(()), Meters::default());
        Ok(Self {
            dir,
            settings,
            store,
            tasks,
            changed,
            node,
            accounts,
            address,
            pack,
            pacer,
            pictures,
            chromes,
            sessions,
            meters,
        })
    }
}
