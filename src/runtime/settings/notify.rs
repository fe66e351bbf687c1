//! Where alerts go: a `[[notify]]` in `config.toml`.

use std::{fmt, time::Duration};

use lettre::message::Mailbox;
use serde::Deserialize;
use url::{Host, Url};

use super::Settings;
use crate::{domain::AccountName, runtime::hash, store::Bookmark};

#[derive(Clone)]
pub enum Channel {
    Ntfy(Url),
    Email { to: Mailbox, from: Mailbox, smtp: Url },
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "Written")]
pub struct Notify {
    pub channel: Channel,
    pub account: Option<AccountName>,
    /// Whether a guest's new message is an alert.
    pub messages: bool,
    /// Whether alerts may hold guests' names and words.
    pub guest_words: bool,
    /// How long an alert waits for others to go with it.
    pub group_for: Duration,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    ntfy: Option<String>,
    email: Option<String>,
    smtp: Option<String>,
    from: Option<String>,
    account: Option<AccountName>,
    #[serde(default)]
    messages: bool,
    #[serde(default)]
    guest_words: bool,
    #[serde(default, with = "humantime_serde")]
    group_for: Option<Duration>,
}

/// A topic is as good as a password, and so no error quotes one.
impl fmt::Debug for Notify {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Notify(..)")
    }
}

impl TryFrom<Written> for Notify {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { ntfy, email, smtp, from, account, messages, guest_words, group_for } = written;
        let mailbox = |text: &str| {
            text.trim().parse().map_err(|_| "`email` and `from` are addresses such as host@example.com")
        };
        let channel = match (ntfy, email, smtp, from) {
            (Some(topic), None, None, None) => Channel::Ntfy(topic_url(&topic)?),
            (None, Some(to), Some(smtp), from) => Channel::Email {
                to: mailbox(&to)?,
                from: mailbox(from.as_ref().unwrap_or(&to))?,
                smtp: smtp_url(&smtp)?,
            },
            _ => return Err("a [[notify]] has either `ntfy`, or `email` and `smtp`"),
        };
        Ok(Self {
            channel,
            account,
            messages,
            guest_words,
            group_for: group_for.unwrap_or(Duration::from_secs(30)),
        })
    }
}

fn topic_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim().trim_end_matches('/')).ok();
    url.filter(|url| ["http", "https"].contains(&url.scheme()) && url.path() != "/")
        .ok_or("`ntfy` is a topic's whole address, such as https://ntfy.sh/TOPIC")
}

/// Beyond this machine, neither a password nor an alert travels in the clear.
fn smtp_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim())
        .ok()
        .filter(|url| ["smtp", "smtps"].contains(&url.scheme()) && url.has_host());
    let mut url = url.ok_or("`smtp` is an address such as smtps://USER:PASSWORD@smtp.example.com")?;
    let is_local = match Host::parse(url.host_str().unwrap_or_default()) {
        Ok(Host::Ipv4(address)) => address.is_loopback(),
        Ok(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Ok(Host::Domain("localhost".into())),
    };
    if url.scheme() == "smtp" && !is_local {
        url.set_query(Some("tls=required"));
    }
    Ok(url)
}

impl Settings {
    /// Each with its bookmark, which goes by its recipient so that the list may be reordered.
    pub fn bookmarked_alerts(&self) -> Vec<(&Notify, Bookmark)> {
        let recipient = |notify: &Notify| match &notify.channel {
            Channel::Ntfy(url) => format!("{:?}{}", url.host_str(), url.path()),
            Channel::Email { to, .. } => to.email.to_string(),
        };
        let with_bookmark = |(place, notify)| {
            let twins =
                self.notify[..place].iter().filter(|other| recipient(other) == recipient(notify)).count();
            (notify, Bookmark::Alerts(hash(&format!("{twins} {}", recipient(notify)))))
        };
        self.notify.iter().enumerate().map(with_bookmark).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mail_leaves_this_machine_only_under_tls() {
        for (written, query) in [
            ("smtp://user:secret@mail.example:587", Some("tls=required")),
            ("smtp://mail.example?tls=opportunistic", Some("tls=required")),
            ("smtps://mail.example", None),
            (" smtp://127.0.0.1:2525", None),
        ] {
            assert_eq!(smtp_url(written).unwrap().query(), query, "{written}");
        }
    }

    #[test]
    fn half_a_channel_or_two_are_refused() {
        for written in [
            "email = 'a@example.test'",
            "ntfy = 'https://ntfy.example'",
            "ntfy = 'https://n.example/t'\nemail = 'a@example.test'",
        ] {
            assert!(toml::from_str::<Notify>(written).is_err(), "{written}");
        }
    }
}
