//! Calls the host's phone, through ntfy or e-mail, about the events that still need a person.

use std::{sync::Arc, time::Duration};

use backon::{ExponentialBuilder, Retryable};
use chrono::Utc;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor, message::header::ContentType};

use super::{
    Events,
    alert::{Alert, Cause, Notice},
};
use crate::{
    domain::{
        AccountState, Caller, Code, DoubleBooking, Event, EventFilter, EventType, NodeName, State,
        StoredEvent,
    },
    runtime::{Address, Channel, Failure, Notify, Result, Runtime, Settings, client_for},
    store::{Bookmark, Hold, Store},
};

const PATIENCE: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_mins(5);

impl Channel {
    /// No error names the address, which holds a topic or a password.
    async fn send(&self, Notice { title, body, link, is_urgent }: &Notice) -> Result<(), String> {
        match self {
            Self::Ntfy(topic) => {
                let client =
                    client_for(topic).timeout(PATIENCE).build().map_err(|error| error.to_string())?;
                let fields = [
                    ("title", &title[..]),
                    ("click", link),
                    ("priority", if *is_urgent { "high" } else { "default" }),
                ];
                let answer = client.post(topic.clone()).query(&fields).body(body.clone()).send().await;
                match answer.map_err(|error| error.without_url().to_string())?.status() {
                    status if status.is_success() => Ok(()),
                    status => Err(format!("ntfy answered HTTP {}", status.as_u16())),
                }
            }
            Self::Email { to, from, smtp } => {
                let mail =
                    Message::builder().from(from.clone()).to(to.clone()).subject(title).message_id(None);
                let mail = mail
                    .header(ContentType::TEXT_PLAIN)
                    .body(body.clone())
                    .map_err(|error| error.to_string())?;
                let server = AsyncSmtpTransport::<Tokio1Executor>::from_url(smtp.as_str())
                    .map_err(|error| error.to_string())?;
                let sent = tokio::time::timeout(PATIENCE, server.build::<Tokio1Executor>().send(mail)).await;
                sent.map_err(|_| "the mail server did not answer")?
                    .map(drop)
                    .map_err(|error| error.to_string())
            }
        }
    }
}

pub struct Alerts {
    store: Store,
    settings: Arc<Settings>,
    address: Arc<Address>,
    events: Arc<Events>,
}

impl Alerts {
    pub fn new(runtime: &Runtime, events: Arc<Events>) -> Arc<Self> {
        let Runtime { store, settings, address, .. } = runtime.clone();
        Arc::new(Self { store, settings, address, events })
    }

    pub async fn start(self: &Arc<Self>) -> Result<()> {
        for (_, bookmark) in self.settings.bookmarked_alerts() {
            let (alerts, name) = (self.clone(), bookmark.to_string());
            let deliver_next = move || {
                let (alerts, name) = (alerts.clone(), name.clone());
                async move { alerts.deliver_next(&name).await }
            };
            self.events.subscribe(bookmark, deliver_next).await?;
        }
        Ok(())
    }

    /// Sends each `[[notify]]` one notice at once, and tells what came of it.
    pub async fn try_each(&self) -> Vec<Result<(), String>> {
        let (link, mut outcomes) = (self.address.console_url(), Vec::new());
        let body = format!("This is where the gateway will call you.\n{link}");
        let notice = Notice { title: "Alerts work".into(), body, link, is_urgent: false };
        for notify in &self.settings.notify {
            outcomes.push(notify.channel.send(&notice).await);
        }
        outcomes
    }

    /// For the `[[notify]]` with this bookmark, if there is one. The bookmark moves only after the notice has
    /// gone, and all that has gathered by then is one notice.
    pub async fn deliver_next(&self, name: &str) -> Result<()> {
        let mut all = (1..).zip(self.settings.bookmarked_alerts());
        let Some((number, (notify, bookmark))) = all.find(|(_, (_, known))| known.to_string() == name) else {
            return Ok(());
        };
        let events = self.events.next_for(&bookmark).await?;
        let Some(last) = events.last() else { return Ok(()) };
        for event in &events {
            if self.alert(notify, event).await?.is_some() {
                let waited = (Utc::now() - event.at).to_std().unwrap_or_default();
                tokio::time::sleep(notify.group_for.saturating_sub(waited)).await;
                return (|| self.send_all(notify, &bookmark))
                    .retry(ExponentialBuilder::new().with_max_delay(LONGEST_PAUSE).without_max_times())
                    .notify(|failure, _| {
                        tracing::warn!(
                            notify = number,
                            error = failure.problem.detail,
                            "an alert could not be sent"
                        )
                    })
                    .await;
            }
        }
        Ok(self.store.move_bookmark(&bookmark, &last.id, &[]).await?)
    }

    async fn send_all(&self, notify: &Notify, bookmark: &Bookmark) -> Result<()> {
        let (mut seen, mut alerts) = (self.store.bookmark(bookmark).await?.unwrap_or_default(), Vec::new());
        while let events @ [.., last] = &self.store.events_after(seen).await?[..] {
            seen = last.id;
            for event in events {
                alerts.extend(self.alert(notify, event).await?);
            }
        }
        if let Some(notice) = Notice::of(alerts, &self.address.console_url()) {
            notify.channel.send(&notice).await.map_err(|why| Failure::new(Code::Internal, why))?;
        }
        Ok(self.store.move_bookmark(bookmark, &seen, &[]).await?)
    }

    /// `None` also for what has been dealt with since.
    async fn alert(&self, notify: &Notify, stored: &StoredEvent) -> Result<Option<Alert>> {
        let filter = EventFilter { types: Vec::new(), account: notify.account.clone() };
        let Some(stored) = filter.pass(stored.clone()) else { return Ok(None) };
        let Event { kind, account: name, data } = &stored.event;
        let name = match name {
            Some(name) if *kind != EventType::WebhookDisabled => name,
            _ => return self.alert_of_the_service(&stored.event).await,
        };
        let account = self.store.account(name).await?.filter(|_| !stored.of_former_account);
        let Some(account) = account else { return Ok(None) };
        let text = |field: &str| data[field].as_str().unwrap_or_default();
        let alert = |cause, sentence, path| Some(Alert { cause, sentence, path });
        Ok(match kind {
            EventType::ApprovalPending | EventType::OperationEnded => {
                let Some(operation) = self.store.operation(text("operation_id")).await? else {
                    return Ok(None);
                };
                let what = match operation
                    .reply()
                    .map(|reply| reply.guest.as_ref().filter(|_| notify.guest_words))
                {
                    Some(None) if operation.occasion().is_some() => "A scheduled message".into(),
                    Some(Some(guest)) => format!("A reply to {guest}"),
                    Some(None) => "A reply".into(),
                    None => "A calendar change".into(),
                };
                let path = format!("/operations/{}", operation.id);
                match kind {
                    // One alert offers them all, once the last is drafted.
                    EventType::ApprovalPending if operation.operator == Caller::schedule().name.as_str() => {
                        None
                    }
                    EventType::ApprovalPending if operation.state == State::Drafted => {
                        alert(Cause::Draft, format!("{what} on {name} waits for your approval."), path)
                    }
                    EventType::OperationEnded if operation.escalation().is_some() => alert(
                        Cause::NeedsAPerson,
                        format!("{what} on {name} did not end well. Please look at it."),
                        path,
                    ),
                    _ => None,
                }
            }
            EventType::AccountChanged if account.health.to_string() == text("health") => {
                let sentence = match account.health {
                    AccountState::SignedOut => {
                        format!("{name} is signed out of Airbnb. Nothing is read or sent until you sign in.")
                    }
                    AccountState::Challenged => {
                        format!("Airbnb asks {name} for a check that only you can answer.")
                    }
                    _ => return Ok(None),
                };
                alert(Cause::AccountStopped, sentence, format!("/live/{name}"))
            }
            EventType::ScheduleOffered => {
                let mut drafts = self.store.timed_replies(name).await?;
                drafts.retain(|draft| draft.state == State::Drafted && draft.occasion().is_some());
                let sentence = match drafts.len() {
                    0 => return Ok(None),
                    1 => format!("A scheduled message on {name} waits for your approval."),
                    count => format!("{count} scheduled messages on {name} wait for your approval."),
                };
                alert(Cause::Scheduled, sentence, format!("/upcoming?account={name}"))
            }
            EventType::ScheduleProblem => {
                let sentence = match text("schedule") {
                    "" => format!("The stays of {name} cannot be read, so its schedules may miss a booking."),
                    _ => format!("A scheduled message on {name} does not go unless you act."),
                };
                alert(Cause::NeedsAPerson, sentence, format!("/upcoming?account={name}"))
            }
            EventType::ReservationDoubled => {
                let Ok(DoubleBooking { listing_id, from, .. }) = serde_json::from_value(data.clone()) else {
                    return Ok(None);
                };
                let listing = self.store.listing_names(Some(name)).await?.remove(&listing_id);
                let sentence = format!(
                    "{} has two stays on {}.",
                    listing.unwrap_or(format!("A listing of {name}")),
                    from.format("%a %-d %b %Y")
                );
                alert(
                    Cause::DoubleBooking,
                    sentence,
                    format!("/calendar?from={from}&listing={name}/{listing_id}"),
                )
            }
            EventType::MessageReceived if notify.messages => {
                let sentence = match (notify.guest_words, text("sender"), text("text")) {
                    (false, ..) | (_, "", _) => format!("A guest has written to {name}."),
                    (true, guest, "") => format!("{guest} has sent a photo."),
                    (true, guest, words) => format!("{guest}: {words}"),
                };
                alert(Cause::Message, sentence, format!("/inbox/{name}/{}", text("thread_id")))
            }
            _ => None,
        })
    }

    async fn alert_of_the_service(&self, Event { kind, data, .. }: &Event) -> Result<Option<Alert>> {
        if *kind == EventType::WebhookDisabled {
            let number: u32 = serde_json::from_value(data["webhook"].clone()).unwrap_or_default();
            let Some(bookmark) = self.settings.webhook_bookmark(number) else { return Ok(None) };
            let sentence = format!(
                "Webhook {number} gets no more events, since its receiver said that it is gone. \
                 To turn it on again, run: airbnb-gateway webhook resume {number}"
            );
            let alert = Alert { cause: Cause::WebhookDisabled, sentence, path: format!("#webhook-{number}") };
            return Ok((self.store.hold(&bookmark).await? == Some(Hold::Disabled)).then_some(alert));
        }
        let Ok(node) = serde_json::from_value::<NodeName>(data["node"].clone()) else { return Ok(None) };
        let accounts: Vec<String> = serde_json::from_value(data["accounts"].clone()).unwrap_or_default();
        let accounts = match &accounts[..] {
            [] => return Ok(None),
            [only] => only.clone(),
            [others @ .., last] => format!("{} and {last}", others.join(", ")),
        };
        let (cause, sentence) = match (kind, self.store.has_outage(&node).await?) {
            (EventType::NodeDown, true) => {
                let what = if data["reason"] == "stopped" { "was stopped" } else { "does not answer" };
                let meaning = format!("Until it is back, nothing is read or sent for {accounts}.");
                (Cause::NodeDown, format!("The machine \"{node}\" {what}. {meaning}"))
            }
            (EventType::NodeUp, false) => (
                Cause::NodeUp,
                format!("The machine \"{node}\" was down and is back. Work goes on for {accounts}."),
            ),
            _ => return Ok(None),
        };
        Ok(Some(Alert { cause, sentence, path: format!("/accounts#node-{node}") }))
    }
}
