//! An account, and the site that it is on.

use std::{fmt, str::FromStr};

use chrono::{DateTime, NaiveDate, Utc};
use chrono_tz::Tz;
use serde::Serialize;
use url::{Host, Url};

use crate::domain::{AccountName, Invalid, NodeName, PersonId};

pub const AIRBNB: &str = "https://www.airbnb.com";

/// For whoever adds an account.
pub const AUTOMATION_WARNING: &str = "\
Airbnb's terms forbid automated use of the platform, and make no exception for your own account.
Using this gateway can get the account restricted or closed.
It is built on public evidence of Airbnb's pages, and has not been run against the live site by its authors.";

/// An exact list: a look-alike domain must never be offered for signing in.
/// The first line was seen in 2026, and the rest in an older Airbnb page's links to its translations.
const AIRBNB_DOMAINS: &str = "com co.uk ca co.in co.za com.br jp fr de ie it com.co com.mt gr \
    ae at be ch cl co.id co.kr co.nz com.ar com.au com.sg com.tr cz dk es fi hu is mx nl no pl pt se";
const LANGUAGE_HOSTS: [&str; 6] =
    ["fr.airbnb.com", "es.airbnb.com", "fr.airbnb.be", "fr.airbnb.ca", "fr.airbnb.ch", "it.airbnb.ch"];

/// Airbnb on one of its domains, or a practice site on this machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site(Url);

impl Site {
    pub fn is_practice(&self) -> bool {
        is_loopback(&self.0)
    }

    /// What duplicates are found across. All of Airbnb's domains are one site.
    pub fn key(&self) -> String {
        match self.0.port_or_known_default() {
            Some(port) if self.is_practice() => format!("practice:{port}"),
            _ => "airbnb".into(),
        }
    }

    /// Whether a tab at `url` is still on this site, as it is after a hand-off between its domains.
    pub fn covers(&self, url: &Url) -> bool {
        if self.is_practice() {
            is_loopback(url) && url.port_or_known_default() == self.0.port_or_known_default()
        } else {
            is_airbnb(url) && url.scheme() == "https"
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{self}{path}")
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn is_airbnb(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let domain = host.strip_prefix("www.").unwrap_or(host).strip_prefix("airbnb.");
    url.port().is_none()
        && (LANGUAGE_HOSTS.contains(&host)
            || domain.is_some_and(|end| AIRBNB_DOMAINS.split(' ').any(|known| known == end)))
}

impl FromStr for Site {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        let whole = if text.contains("://") { text.to_owned() } else { format!("http://{text}") };
        let refused = || {
            Invalid::value(text, "is neither one of Airbnb's known domains nor a practice site on loopback")
        };
        let mut url = Url::parse(&whole)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()))
            .ok_or_else(refused)?;
        if is_airbnb(&url) {
            url.set_scheme("https").map_err(|()| refused())?;
        } else if !is_loopback(&url) {
            return Err(refused());
        }
        Ok(Self(url))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.origin().ascii_serialization())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AccountState {
    Ready,
    SignedOut,
    Challenged,
    RateLimited,
    Paused,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Account {
    pub name: AccountName,
    pub site: Site,
    pub timezone: Tz,
    /// What the site last showed. Never `Paused`, so that a pause hides no challenge.
    pub health: AccountState,
    pub health_since: DateTime<Utc>,
    pub paused: bool,
    /// Who signed in. Nothing is written as anyone else.
    pub person: Option<PersonId>,
    /// Where its profile is. It counts only on PostgreSQL.
    pub node: Option<NodeName>,
}

impl Account {
    pub fn state(&self) -> AccountState {
        if self.paused { AccountState::Paused } else { self.health }
    }

    pub fn today(&self, now: DateTime<Utc>) -> NaiveDate {
        now.with_timezone(&self.timezone).date_naive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(text: &str) -> Result<Site, Invalid> {
        text.parse()
    }

    #[test]
    fn airbnbs_domains_are_one_site_and_always_https() {
        let german = site(" WWW.Airbnb.de/hosting ").unwrap();
        assert_eq!(german.url("/login"), "https://www.airbnb.de/login");
        assert_eq!(german.key(), site(AIRBNB).unwrap().key());
        assert_ne!(german.key(), site("127.0.0.1:3202").unwrap().key());
    }

    #[test]
    fn a_hand_off_stays_on_the_site_only_between_its_own_hosts() {
        let covers = |from, to: &str| site(from).unwrap().covers(&to.parse().unwrap());
        assert!(
            covers(AIRBNB, "https://www.airbnb.co.za/hosting") && covers(AIRBNB, "https://fr.airbnb.com/")
        );
        assert!(covers("127.0.0.1:3202", "http://localhost:3202/hosting"));
        for other in ["http://www.airbnb.de/", "https://www.airbnb.de.example/", "http://localhost:3202/"] {
            assert!(!covers(AIRBNB, other), "{other}");
        }
        assert!(!covers("127.0.0.1:3202", AIRBNB) && !covers("127.0.0.1:3202", "http://localhost:3203/"));
    }

    #[test]
    fn a_look_alike_is_no_site() {
        for bad in ["https://www.airbnb.com.example", "https://airbnb.com@example.com", "file:///tmp", ""] {
            assert!(site(bad).is_err(), "{bad}");
        }
    }
}
