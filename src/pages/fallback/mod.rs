//! The tab that an agent steers by hand, behind a fence.

mod action;
mod fence;
mod held;
mod snapshot;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedReceiver;
use url::Url;

pub use action::Action;
pub(super) use fence::SiteFence;
pub use fence::{Blocked, BlockedKind};
pub use held::HeldWrite;
pub use snapshot::{Refs, SnapshotQuery};

use super::{PageError, Visit, error::Result, gates, visit::between_documents};
use crate::{
    browser::{BrowserError, Effects, Evaluated, Script, Wait},
    domain::{Code, Problem, Site},
};

const STANDING: Script = Script(include_str!("../scripts/standing.js"));
/// A page makes its request a moment after the click.
const QUIET: Duration = Duration::from_millis(400);
const LONGEST_SETTLING: Duration = Duration::from_secs(5);
const LARGEST_RESULT: usize = 1 << 20;

#[derive(Default, Deserialize)]
pub struct Standing {
    pub url: String,
    pub title: String,
    is_loaded: bool,
}

pub struct FallbackPage {
    pub visit: Visit,
    fence: Arc<SiteFence>,
}

/// An address on the site, from a whole one or a path.
pub fn destination(site: &Site, text: &str) -> std::result::Result<Url, Problem> {
    let text = text.trim();
    let url = if text.starts_with('/') {
        Url::parse(&site.url("/")).and_then(|base| base.join(text))
    } else {
        Url::parse(text).or_else(|_| Url::parse(&format!("https://{text}")))
    };
    let url =
        url.map_err(|error| Problem::new(Code::InvalidRequest, format!("`url` is no address: {error}")))?;
    if !fence::is_on(site, &url) {
        return Err(Problem::new(
            Code::Forbidden,
            format!("this tab goes only to {site}; give an address there, or a path"),
        ));
    }
    Ok(url)
}

impl FallbackPage {
    /// Also returns the writes that the page asks to make. `visit` must be for [`super::Purpose::Fallback`].
    pub fn of(visit: Visit) -> (Self, UnboundedReceiver<HeldWrite>) {
        let fence = visit.rules.fence.clone().expect("a fallback tab has a fence");
        let writes = fence.writes();
        (Self { visit, fence }, writes)
    }

    pub fn is_open(&self) -> bool {
        self.visit.tab.is_open()
    }

    pub async fn standing(&self) -> Result<Standing> {
        let mut standing: Standing = between_documents(self.visit.tab.run(STANDING, Value::Null).await)?;
        let hide = self.visit.tab.without_cookies().await?;
        (standing.url, standing.title) = (hide(&standing.url), hide(&standing.title));
        Ok(standing)
    }

    /// Only the site's own documents are confined, so nothing is run in any other.
    pub async fn is_on_the_site(&self) -> Result<bool> {
        let (address, _) = between_documents(self.visit.tab.location().await)?;
        Ok(Url::parse(&address).is_ok_and(|url| fence::is_on(&self.visit.site, &url)))
    }

    /// Where the tab starts if it has been nowhere yet.
    pub fn home(&self) -> Result<Url> {
        Ok(destination(&self.visit.site, &self.visit.pack.entry("address.inbox").filled(&[])[0])?)
    }

    pub async fn navigate(&self, url: &Url) -> Result<()> {
        let refusals = self.fence.documents_refused();
        match self.visit.tab.navigate(url.as_str()).await {
            Err(BrowserError::Unreachable(_)) if self.fence.documents_refused() > refusals => {
                let to =
                    self.fence.take_blocked().into_iter().rfind(|blocked| blocked.kind != BlockedKind::Other);
                let to =
                    to.map_or(String::new(), |blocked| format!(" {}: {}", blocked.request, blocked.reason));
                return Err(PageError::new(
                    Code::Forbidden,
                    format!("the tab stayed where it was; blocked{to}"),
                ));
            }
            outcome => outcome?,
        }
        self.settle(self.visit.patience).await
    }

    /// A script's value, without the cookies that it spells out.
    pub async fn evaluate(&self, script: &str, effects: Effects) -> Result<Value> {
        let hide = self.visit.tab.without_cookies().await?;
        let invalid = |why: String| Err(PageError::new(Code::InvalidRequest, why));
        let value = match self.visit.tab.evaluate(script, effects).await {
            Err(BrowserError::Stale) => {
                return Err(PageError::new(Code::Conflict, "the page moved on before the script ended"));
            }
            Err(error) => return Err(error.into()),
            Ok(Evaluated::Value(value)) => value,
            Ok(Evaluated::Thrown(error)) => {
                return invalid(format!(
                    "the script threw: {}",
                    String::from_iter(hide(&error).chars().take(1000))
                ));
            }
            Ok(Evaluated::Unfinished(limit)) => {
                return invalid(format!("the script did not end in {} seconds", limit.as_secs()));
            }
            Ok(Evaluated::HasEffects) => {
                let why = "the script may have side effects, so it was stopped; POST /tools/browser/eval runs such scripts";
                return Err(PageError::new(Code::Forbidden, why));
            }
        };
        if value.to_string().len() > LARGEST_RESULT {
            return invalid("the script ran, but its value is larger than 1 MiB; return less".into());
        }
        Ok(map_texts(value, &hide))
    }

    /// Waits until the page has acted on what was done to it.
    pub async fn let_react(&self) -> Result<()> {
        self.settle(LONGEST_SETTLING).await
    }

    async fn settle(&self, limit: Duration) -> Result<()> {
        let (tab, mut wait) = (&self.visit.tab, Wait::at_most(limit));
        let (mut seen, mut since) = (tab.answers(), Instant::now());
        while wait.again().await && since.elapsed() < QUIET {
            let standing: Standing = between_documents(tab.run(STANDING, Value::Null).await)?;
            if !standing.is_loaded
                || tab.is_reading()
                || seen != tab.answers()
                || self.fence.last_load() > Some(since)
            {
                (seen, since) = (tab.answers(), Instant::now());
            }
        }
        tab.forget_responses(&tab.responses(|_| true));
        Ok(())
    }

    /// Whether a write of the page's is still held.
    pub fn is_holding(&self) -> bool {
        self.fence.is_holding()
    }

    /// What was blocked since this was last asked.
    pub fn take_blocked(&self) -> Vec<Blocked> {
        self.fence.take_blocked()
    }

    /// Fails if the site wants a person.
    pub async fn check_gates(&self) -> Result<()> {
        gates::is_clear(&self.visit).await.map(drop)
    }
}

fn map_texts(value: Value, change: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| map_texts(item, change)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (change(&name), map_texts(value, change))).collect()
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_is_on_the_site_however_it_is_written() {
        let site: Site = "airbnb.de".parse().unwrap();
        let to = |text| destination(&site, text).map(String::from).map_err(|problem| problem.code);
        assert_eq!(to(" /multicalendar ").unwrap(), "https://airbnb.de/multicalendar");
        assert_eq!(to("WWW.airbnb.com/hosting").unwrap(), "https://www.airbnb.com/hosting");
        for other in [
            "//example.com/",
            "/\\example.com/",
            "https://www.airbnb.com.example.com/",
            "https://www.airbnb.com@example.com/",
            "https://user:word@www.airbnb.com/",
            "http://www.airbnb.com/",
            "view-source:https://www.airbnb.com/",
            "blob:https://www.airbnb.com/1",
            "javascript:1",
        ] {
            assert_eq!(to(other), Err(Code::Forbidden), "{other}");
        }
    }
}
