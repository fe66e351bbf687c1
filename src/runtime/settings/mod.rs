//! `config.toml`.

mod accounts;
mod notify;
mod webhooks;

use std::{collections::BTreeMap, net::SocketAddr, num::NonZeroU16, path::PathBuf, time::Duration};

use bytesize::ByteSize;
use chrono::{DateTime, TimeDelta, Utc};
use serde::Deserialize;
use url::{Host, Url};

use self::accounts::AccountSettings;
pub use self::{
    accounts::FeedAddress,
    notify::{Channel, Notify},
    webhooks::Webhook,
};
use super::pacing::Pacing;
use crate::{
    browser::PoolConfig,
    domain::{Account, AccountName, Code, NodeName, Operation, Problem},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(ascii_case_insensitive)]
pub enum Window {
    /// Visible where there is a display.
    Auto,
    Visible,
    Headless,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub listen: SocketAddr,
    /// Where people's browsers reach the service, if not at `listen`.
    pub public_url: Option<Url>,
    /// Further names by which it may be asked for.
    pub allowed_hosts: Vec<String>,
    /// This machine's name among several. The data directory remembers it.
    pub node: Option<NodeName>,
    /// Where the other nodes reach this one, if not at `listen`.
    pub node_url: Option<Url>,
    pub read_only: bool,
    pub chrome: Option<PathBuf>,
    pub window: Window,
    pub max_browsers: NonZeroU16,
    #[serde(with = "humantime_serde")]
    pub idle_stop: Duration,
    /// How long a page may take to show any one thing that is waited for.
    #[serde(with = "humantime_serde")]
    pub page_timeout: Duration,
    /// How long after the site's answer a press is looked for again, if the first fresh load does not show it.
    pub verify_after: Vec<humantime_serde::Serde<Duration>>,
    /// How long after an unresolved end the gateway looks again by itself.
    pub rechecks: Vec<humantime_serde::Serde<Duration>>,
    /// Whether equal changes on neighbouring rows of the grid are one press.
    pub merge_presses: bool,
    /// Whether the service mends by itself what it only reads, when a read meets markup that it does not know.
    pub mend_reads: bool,
    /// How long a call of an MCP tool may take in all.
    #[serde(deserialize_with = "mcp_deadline")]
    pub mcp_deadline: Duration,
    pub limits: Limits,
    pub pacing: Pacing,
    pub retention: Retention,
    pub accounts: BTreeMap<AccountName, AccountSettings>,
    pub webhooks: Vec<Webhook>,
    pub notify: Vec<Notify>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 3201).into(),
            public_url: None,
            // Docker's name for this machine. Nobody can register a name under `.internal`.
            allowed_hosts: vec!["host.docker.internal".into()],
            node: None,
            node_url: None,
            read_only: false,
            chrome: None,
            window: Window::Auto,
            max_browsers: NonZeroU16::new(4).expect("four is not zero"),
            idle_stop: Duration::from_secs(600),
            page_timeout: Duration::from_secs(20),
            verify_after: [2, 5, 10].map(|seconds| Duration::from_secs(seconds).into()).into(),
            rechecks: [1, 5, 20, 60].map(|minutes| Duration::from_mins(minutes).into()).into(),
            merge_presses: true,
            mend_reads: true,
            mcp_deadline: Duration::from_secs(45),
            limits: Limits::default(),
            pacing: Pacing::default(),
            retention: Retention::default(),
            accounts: BTreeMap::new(),
            webhooks: Vec::new(),
            notify: Vec::new(),
        }
    }
}

fn mcp_deadline<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    let deadline: Duration = humantime_serde::deserialize(from)?;
    let why = "`mcp_deadline` is from 1 to 49 seconds, since MCP clients give up after a minute";
    (1..50).contains(&deadline.as_secs()).then_some(deadline).ok_or_else(|| serde::de::Error::custom(why))
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub queued_writes: NonZeroU16,
    pub pending_drafts: NonZeroU16,
}

impl Default for Limits {
    fn default() -> Self {
        let count = |n| NonZeroU16::new(n).expect("a count above zero");
        Self { queued_writes: count(200), pending_drafts: count(500) }
    }
}

/// With neither `max_age` nor `max_size`, every screenshot is kept.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    #[serde(with = "humantime_serde")]
    pub max_age: Option<Duration>,
    pub max_size: Option<ByteSize>,
    /// How long what was read from the site is kept, guests' messages above all.
    #[serde(with = "humantime_serde")]
    pub readings: Duration,
}

impl Default for Retention {
    fn default() -> Self {
        Self { max_age: None, max_size: None, readings: Duration::from_hours(365 * 24) }
    }
}

impl Retention {
    /// The time of the oldest message that is kept.
    pub fn oldest_reading(&self) -> DateTime<Utc> {
        let age = TimeDelta::from_std(self.readings).ok();
        age.and_then(|age| Utc::now().checked_sub_signed(age)).unwrap_or_default().max(DateTime::UNIX_EPOCH)
    }

    pub fn is_set(&self) -> bool {
        self.max_age.is_some() || self.max_size.is_some()
    }
}

impl Settings {
    pub fn next_recheck(&self, operation: &Operation) -> Option<DateTime<Utc>> {
        operation.next_recheck(&Vec::from_iter(self.rechecks.iter().map(|after| **after)))
    }

    pub fn check_not_stopped(&self, account: &Account) -> Result<(), Problem> {
        if self.read_only {
            let why = "the gateway is running read-only; to write, start `serve` without `--read-only` or `read_only`";
            return Err(Problem::new(Code::ReadOnly, why));
        }
        if account.paused {
            let name = &account.name;
            return Err(Problem::new(
                Code::Paused,
                format!("`{name}` is paused; `airbnb-gateway account resume {name}` ends that"),
            ));
        }
        Ok(())
    }

    /// Whether a request's `Host` is ours. A name that a stranger controls can be pointed at this
    /// machine, so that their page may read our answers; a bare address cannot.
    pub fn allows_host(&self, authority: &str) -> bool {
        let host = |text: &str| {
            let text = text.trim();
            let whole = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
            Url::parse(&whole).ok()?.host().map(|host| host.to_owned())
        };
        let mut known =
            self.allowed_hosts.iter().map(String::as_str).chain(self.public_url.as_ref().map(Url::as_str));
        match host(authority) {
            Some(Host::Domain(name)) if name != "localhost" => {
                known.any(|known| host(known) == Some(Host::Domain(name.clone())))
            }
            other => other.is_some(),
        }
    }

    /// Whether a page at `origin` is one of ours. A same-site cookie also goes with a form on another
    /// port of this machine, so the whole origin counts.
    pub fn allows_origin(&self, origin: &str, host: &str) -> bool {
        origin.split_once("://").is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host))
            || self.public_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin)
    }

    pub fn pool(&self) -> PoolConfig {
        PoolConfig {
            chrome: self.chrome.clone(),
            visible: self.window == Window::Visible || self.window == Window::Auto && has_display(),
            max_browsers: self.max_browsers.get().into(),
            idle: self.idle_stop,
        }
    }
}

/// Whether a person could see a window. A container's virtual screen is named in the variable.
pub fn has_watched_display() -> bool {
    let unwatched = std::env::var_os("AIRBNB_GATEWAY_VIRTUAL_DISPLAY");
    has_display() && (unwatched.is_none() || unwatched != std::env::var_os("DISPLAY"))
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
