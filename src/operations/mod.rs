//! The use cases, one to a file. Every rule lives here or in the domain; the adapters have none.

mod account_settings;
mod account_status;
mod accounts;
mod approvals;
mod audit;
mod backup;
mod booking_listings;
mod bookings;
mod caveats;
mod change_calendar;
pub mod change_sheet;
mod check_inbox;
mod closing;
mod cluster;
mod console_access;
mod data_dir;
pub mod doctor;
mod events;
mod failure;
mod fallback;
mod feeds;
pub mod files;
mod health;
mod idempotency;
mod inspect_calendar;
mod inspection;
mod ledger_export;
mod limits;
mod listing_names;
mod live_pack;
mod live_view;
mod local_service;
mod locks;
mod metrics;
mod outbound;
mod pacing;
mod read_thread;
mod reading;
mod report;
mod report_status;
mod retention;
mod revocations;
pub mod saved;
mod screenshots;
mod search;
mod send_reply;
mod service;
mod session;
mod settings;
mod sharing;
mod submission;
mod suspension;
mod templates;
mod tokens;
mod watcher;
mod webhooks;
mod write;

use std::{
    ops::Deref,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use tokio::sync::watch;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub use crate::{browser::Gesture, evidence::Difference, pages::fallback::SnapshotQuery, store::BrowserCall};
pub use account_status::AccountStatus;
pub use approvals::{Acceptance, Amendment};
pub use bookings::{BookingsQuery, BookingsResult};
pub use caveats::{Caveats, Lack};
pub use change_calendar::{CalendarPreview, Terms};
pub use check_inbox::{InboxFilter, InboxOrder, InboxQuery, InboxResult};
pub use cluster::{Forwarded, LatestThreads, Stays};
pub use console_access::{SESSION_LIFETIME, SessionId};
pub use data_dir::DataDir;
pub use failure::Failure;
pub use fallback::{BrowserStatus, FallbackTab, Tool, ToolResult};
pub use inspect_calendar::{CalendarQuery, CalendarResult, ListingsResult};
pub use inspection::Inspection;
pub use ledger_export::LedgerFormat;
pub use local_service::LocalService;
pub use read_thread::{ThreadQuery, ThreadResult, VerifyResult};
pub use report::Report;
pub use screenshots::Screenshot;
pub use search::{Found, SearchRequest};
pub use send_reply::{Basis, COMPOSER_WAS_TAKEN, DedupeResult, ReplyRequest};
pub use session::Read;
pub use settings::{Settings, Window, has_display};
pub use submission::{Consent, Link, Submitted};

use crate::{
    browser::{self, Pool},
    domain::NodeName,
    evidence::Evidence,
    store::{Store, Usage},
};

pub type Result<T> = std::result::Result<T, Failure>;

/// The whole service, cheap to clone.
#[derive(Clone)]
pub struct Gateway(Arc<Parts>);

pub struct Parts {
    dir: DataDir,
    settings: Settings,
    store: Store,
    pool: Pool,
    pack: live_pack::LivePack,
    evidence: Evidence,
    pacer: pacing::Pacer,
    locks: locks::Locks,
    reads: sharing::Sharing,
    checks: account_status::Checks,
    live_views: live_view::LiveViews,
    fallback_tabs: fallback::Tabs,
    meters: metrics::Meters,
    last_commit: health::LastCommit,
    /// The node that this data directory is. On SQLite there is none.
    node: Option<NodeName>,
    /// The one that it would be, even if another directory has that name.
    node_name: NodeName,
    /// Names this process once it serves as that node.
    run: OnceLock<String>,
    /// Set once this process serves.
    announced: OnceLock<local_service::Announced>,
    /// Touched whenever an operation changes, or the watcher finds something.
    changed: watch::Sender<()>,
    tasks: TaskTracker,
    stopping: CancellationToken,
}

impl Deref for Gateway {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Gateway {
    /// Starts no Chrome and resumes no work.
    pub async fn open(dir: DataDir, settings: Settings, database_url: Option<&str>) -> Result<Self> {
        Self::open_as(Usage::Live, dir, settings, database_url).await
    }

    async fn open_as(
        usage: Usage,
        dir: DataDir,
        settings: Settings,
        database_url: Option<&str>,
    ) -> Result<Self> {
        let (pack, node_name) = (live_pack::LivePack::load(&dir)?, dir.node_name(&settings, database_url)?);
        let store = Store::open_as(usage, database_url, &dir.database()).await?;
        Ok(Self(Arc::new(Parts {
            pack,
            node: dir.node_in(&store, &node_name).await?,
            node_name,
            run: OnceLock::new(),
            store,
            pool: Pool::new(settings.pool()),
            evidence: Evidence::new(dir.screenshots()),
            pacer: pacing::Pacer::default(),
            locks: locks::Locks::default(),
            reads: sharing::Sharing::default(),
            checks: account_status::Checks::default(),
            live_views: live_view::LiveViews::default(),
            fallback_tabs: fallback::Tabs::default(),
            meters: metrics::Meters::default(),
            last_commit: health::LastCommit::default(),
            announced: OnceLock::new(),
            changed: watch::Sender::new(()),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            dir,
            settings,
        })))
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Fails, with the command that installs it, if there is no Chrome.
    pub fn check_chrome(&self) -> Result<PathBuf> {
        Ok(browser::locate(self.settings.chrome.as_deref())?)
    }
}
