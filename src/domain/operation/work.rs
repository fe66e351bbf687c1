//! The kinds of write, and all that the stored record says differently of each. Every match here names them all.

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::domain::{CalendarWork, ListingId, Operation, Press, Reply, Setting, Shared, changes_key};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Reply(Box<Reply>),
    Calendar(Shared<CalendarWork>),
}

/// The pages on which writes are made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WritePage {
    Thread,
    /// The grid's panel, or without a grid one listing's sidebar.
    Availability,
    /// The price in the grid's panel, or without a grid one listing's form.
    PriceForm,
}

impl WritePage {
    pub fn of(setting: Setting) -> Self {
        match setting {
            Setting::State(_) => Self::Availability,
            Setting::Price(_) => Self::PriceForm,
        }
    }

    pub fn writes(self) -> &'static str {
        match self {
            Self::Thread => "replies",
            Self::Availability => "blocking and opening",
            Self::PriceForm => "prices",
        }
    }
}

/// An earlier copy of an operation, with its `content_sha256`. It spares a long run the hashing at each press.
#[derive(Debug, Clone, Default)]
pub struct Hashed(Option<Arc<(Operation, String)>>);

/// It is no part of the operation.
impl PartialEq for Hashed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Operation {
    pub fn reply(&self) -> Option<&Reply> {
        if let Work::Reply(reply) = &self.work { Some(reply) } else { None }
    }

    pub fn calendar(&self) -> Option<&CalendarWork> {
        if let Work::Calendar(work) = &self.work { Some(work) } else { None }
    }

    /// Its name in the API.
    pub fn kind(&self) -> &'static str {
        match self.work {
            Work::Reply(_) => "send_reply",
            Work::Calendar(_) => "change_calendar",
        }
    }

    pub fn tier(&self) -> &'static str {
        match self.work {
            Work::Reply(_) => "WRITE",
            Work::Calendar(_) => "MUTATE-CAL",
        }
    }

    /// Where a person looks for it on the site.
    pub fn place(&self) -> &'static str {
        match self.work {
            Work::Reply(_) => "thread",
            Work::Calendar(_) => "calendar",
        }
    }

    /// A run may take many presses. An account has one under way at a time, and other work goes between its presses.
    pub fn is_a_run(&self) -> bool {
        match self.work {
            Work::Reply(_) => false,
            Work::Calendar(_) => true,
        }
    }

    /// A list shows only the beginning of such a run. A year of one listing is not one.
    pub fn is_large(&self) -> bool {
        self.presses.len() > 100 || self.calendar().is_some_and(|work| work.drafted.iter().count() > 400)
    }

    pub fn listings(&self) -> BTreeSet<&ListingId> {
        match &self.work {
            Work::Reply(reply) => reply.listing_id.iter().collect(),
            Work::Calendar(work) => work.listings(),
        }
    }

    /// The pages on which the presses from `first` on are made.
    pub fn pages_from(&self, first: usize) -> impl Iterator<Item = WritePage> {
        self.presses.iter().skip(first).filter_map(|press| match self.work {
            Work::Reply(_) => Some(WritePage::Thread),
            Work::Calendar(_) => Some(WritePage::of(press.edit.as_ref()?.setting)),
        })
    }

    /// What press `index` writes to, as the commit's compare-and-set names it.
    pub fn targets(&self, index: usize) -> Vec<String> {
        match &self.work {
            Work::Reply(reply) => vec![format!("thread:{}", reply.thread_id)],
            Work::Calendar(_) => {
                let places = self.presses[index].edit.iter().flat_map(|edit| edit.places());
                places.map(|(listing, date)| format!("night:{listing}:{date}")).collect()
            }
        }
    }

    /// A line by which a person can tell one draft from another.
    pub fn title(&self) -> String {
        match &self.work {
            Work::Reply(reply) => {
                format!("reply to {}", reply.guest.clone().unwrap_or(format!("thread {}", reply.thread_id)))
            }
            Work::Calendar(_) => self.summary(),
        }
    }

    /// The reply's text, or the presses in words.
    pub fn draft_text(&self) -> String {
        match &self.work {
            Work::Reply(reply) => reply.text.as_str().to_owned(),
            Work::Calendar(_) if self.presses.is_empty() => {
                "nothing to change: the nights are already as asked".into()
            }
            Work::Calendar(_) => Press::listed(&self.presses),
        }
    }

    /// What it is to do, in one sentence.
    pub fn summary(&self) -> String {
        match &self.work {
            Work::Reply(reply) => {
                let time = reply.send_at.map(|at| format!(", to be sent at {}", at.format("%F %R UTC")));
                let what = match &reply.occasion {
                    Some(its) => format!(
                        "the message of schedule `{}` for the stay {}",
                        its.schedule, its.reservation_id
                    ),
                    None => format!("a reply to thread {}, after message {}", reply.thread_id, reply.basis),
                };
                what + &time.unwrap_or_default()
            }
            Work::Calendar(work) => work.summary(&self.listing_names, self.is_undo()),
        }
    }

    /// The detail of its first step.
    pub fn first_detail(&self) -> String {
        let Some(work) = self.calendar() else { return self.summary() };
        let reason = work.asked.reason.as_ref().map(|reason| format!("Reason: {reason}"));
        let presses = (!self.presses.is_empty()).then(|| format!("Presses: {}", self.draft_text()));
        Vec::from_iter([Some(self.summary()), reason, presses].into_iter().flatten()).join(". ")
    }

    /// What equal proposals share.
    pub fn proposal_key(&self) -> String {
        match &self.work {
            Work::Reply(reply) => reply.dedupe_key(),
            Work::Calendar(work) => changes_key(&work.changes),
        }
    }

    /// The hash of all that an approver agrees to. It is stored, so what goes into it is spelt out
    /// here: a new field of `Reply` or `Edit` must not void the approvals that are waiting.
    pub fn content_sha256(&self) -> String {
        if let Some((earlier, sha256)) = self.hashed.0.as_deref()
            && (&self.account, &self.site, self.manual, &self.work)
                == (&earlier.account, &earlier.site, earlier.manual, &earlier.work)
            && self.presses.len() == earlier.presses.len()
            && self
                .presses
                .changed_from(&earlier.presses)
                .all(|(at, press)| press.edit == earlier.presses[at].edit)
        {
            return sha256.clone();
        }
        let content = match &self.work {
            Work::Reply(reply) => {
                let content = json!([reply.thread_id, reply.text, reply.basis, reply.repeat]);
                let content =
                    if reply.new_after.is_some() { json!([content, reply.new_after]) } else { content };
                let stay = reply
                    .occasion
                    .as_ref()
                    .map(|its| (&its.schedule, &its.reservation_id, its.check_in, its.check_out));
                if reply.send_at.is_some() { json!([content, reply.send_at, stay]) } else { content }
            }
            Work::Calendar(work) => {
                let edits = self.presses.iter().filter_map(|press| press.edit.as_ref());
                let edits = edits
                    .flat_map(|edit| edit.listings().map(|listing| (listing, edit.nights, edit.setting)));
                json!([changes_key(&work.changes), edits.collect::<Vec<_>>()])
            }
        };
        let content = if self.manual { json!([content, "manual"]) } else { content };
        hex::encode(Sha256::digest(json!([self.account, self.site, content]).to_string()))
    }

    /// Makes [`Self::content_sha256`] quick for this operation and its copies, while their content stays the same.
    pub fn remember_content(&mut self) {
        let sha256 = self.content_sha256();
        self.hashed = Hashed(Some(Arc::new((Self { hashed: Hashed::default(), ..self.clone() }, sha256))));
    }
}
