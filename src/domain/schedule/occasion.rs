//! What a scheduled reply is for, and the checks that let it go only once and only to its own guest.

use chrono::{DateTime, Days, NaiveDate, NaiveTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::domain::{
    Anchor, Code, Direction, ListingId, Message, MessageId, MessageKind, Operation, Problem, ReplyText,
    Reservation, ScheduleName, StandingApproval, TemplateName, Thread,
};

/// The site's clock is not ours.
const SKEW: TimeDelta = TimeDelta::minutes(2);

/// Stored with the reply. If any of it changes, the reply is withdrawn and made anew.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Occasion {
    pub schedule: ScheduleName,
    pub template: TemplateName,
    pub anchor: Anchor,
    /// When the schedule has it. A person may send it at another time.
    pub due: DateTime<Utc>,
    pub reservation_id: String,
    pub listing_id: Option<ListingId>,
    pub check_in: NaiveDate,
    pub check_out: NaiveDate,
    pub booked_on: Option<NaiveDate>,
    /// If it needs no approval of its own.
    pub standing_approval: Option<StandingApproval>,
}

/// A time of which a restored store has no record: from its backup until it was served again.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Blank {
    pub from: DateTime<Utc>,
    pub until: Option<DateTime<Utc>>,
}

/// Which of a stay's messages one is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub schedule: ScheduleName,
    pub template: TemplateName,
    pub anchor: Anchor,
}

impl Identity {
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.schedule == other.schedule || (&self.template, self.anchor) == (&other.template, other.anchor)
    }
}

impl Occasion {
    /// Whether a guest who has one must not get the other, whichever account has the schedule and whatever
    /// it is called now.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.reservation_id == other.reservation_id && self.identity().is_same_as(&other.identity())
    }

    pub fn identity(&self) -> Identity {
        Identity { schedule: self.schedule.clone(), template: self.template.clone(), anchor: self.anchor }
    }

    /// `others` are the operations for its stay.
    pub fn check_is_unsent(&self, others: &[Operation]) -> Result<(), Problem> {
        for other in others.iter().filter(|other| other.occasion().is_some_and(|its| self.is_same_as(its))) {
            if other.went_through() {
                let why = format!("the guest already has this message, from operation {}", other.id);
                return Err(Problem::new(Code::Duplicate, why));
            }
            if other.is_unresolved() {
                return Err(Problem::thread_unresolved(&other.id));
            }
        }
        Ok(())
    }

    /// The thread is the last thing that is read before a press. What it does not show stops nothing, and
    /// a returning guest's thread may show another of their stays.
    pub fn check_panel(&self, thread: &Thread) -> Result<(), Problem> {
        let differs = |shown: Option<NaiveDate>, day| shown.is_some_and(|shown| shown != day);
        let shown = Reservation {
            status: thread.trip.status,
            ..Reservation::new(String::new(), self.check_in, self.check_out)
        };
        let what = match thread.reservation_id.as_ref() {
            Some(code) if *code != self.reservation_id => return Ok(()),
            _ if !shown.goes_ahead() => "as not confirmed",
            _ if self.listing_id.as_ref().zip(thread.listing_id.as_ref()).is_some_and(|(a, b)| a != b) => {
                "at another listing"
            }
            _ if differs(thread.trip.check_in, self.check_in)
                || differs(thread.trip.check_out, self.check_out) =>
            {
                "with other dates"
            }
            _ => return Ok(()),
        };
        Err(Problem::new(
            Code::StayUnsure,
            format!("the thread shows the stay {} {what}", self.reservation_id),
        ))
    }

    /// What the host's side has written since the booking, less the scheduled messages that the ledger
    /// knows to be for something else.
    fn unexplained<'a>(&self, thread: &'a Thread, replies: &[Operation]) -> Vec<&'a Message> {
        // The site's day may be in any zone.
        let since = self.booked_on.map(|day| (day - Days::new(1)).and_time(NaiveTime::MIN).and_utc());
        let for_other_stays = replies.iter().filter(|other| {
            other.occasion().is_some_and(|occasion| occasion.reservation_id != self.reservation_id)
        });
        let explained = Vec::from_iter(for_other_stays.filter_map(Operation::message_id));
        let is_unexplained = |message: &&Message| {
            (message.direction, message.kind) == (Direction::Outbound, MessageKind::Text)
                && message.at.is_none_or(|at| Some(at) >= since)
                && message.id.as_ref().is_none_or(|id| !explained.contains(&id))
        };
        thread.messages.iter().filter(is_unexplained).collect()
    }

    /// `replies` are every account's to the thread.
    pub fn check_no_copy(
        &self,
        text: &ReplyText,
        thread: &Thread,
        replies: &[Operation],
    ) -> Result<(), Problem> {
        match self.unexplained(thread, replies).into_iter().any(|message| text.has_copy_in(message)) {
            true => Err(Problem::new(Code::Duplicate, "the thread already holds this message")),
            false => Ok(()),
        }
    }

    /// The template, a fact or the stay may have changed after the backup, so any message of that time could
    /// be this one, unless it is one of the `others` that the stay's schedules make.
    pub fn check_not_forgotten(
        &self,
        thread: &Thread,
        replies: &[Operation],
        (blanks, others): (&[Blank], &[ReplyText]),
    ) -> Result<(), Problem> {
        let ours = Vec::<&MessageId>::from_iter(replies.iter().filter_map(Operation::message_id));
        let is_blank = |at| {
            blanks
                .iter()
                .any(|blank| blank.from - SKEW <= at && blank.until.is_none_or(|end| at <= end + SKEW))
        };
        let may_be_it = |message: &Message| {
            message.at.map_or(!blanks.is_empty(), is_blank)
                && message.id.as_ref().is_none_or(|id| !ours.contains(&id))
                && !others.iter().any(|other| other.has_copy_in(message))
        };
        let why = "the ledger was restored from a backup, and the thread holds a later message that may be this one";
        match self.unexplained(thread, replies).into_iter().any(may_be_it) {
            true => Err(Problem::new(Code::Duplicate, why)),
            false => Ok(()),
        }
    }
}

impl Reservation {
    /// A thread may have been found by a search for the code, which anyone can have written.
    pub fn check_has(&self, thread: &Thread) -> Result<(), Problem> {
        let first_name = thread.guest.as_deref().and_then(|guest| guest.split([' ', ',']).next());
        let is_elsewhere =
            self.listing_id.as_ref().zip(thread.listing_id.as_ref()).is_some_and(|(a, b)| a != b);
        if thread.reservation_id.as_ref() == Some(&self.reservation_id)
            || first_name.is_some_and(|name| self.is_for(name)) && !is_elsewhere
        {
            return Ok(());
        }
        let why =
            format!("the thread that was found for the stay {} may be another guest's", self.reservation_id);
        Err(Problem::new(Code::StayUnsure, why))
    }
}

impl Operation {
    /// For a scheduled reply that the gateway took back, since its stay, its schedule or its text had changed.
    pub fn was_withdrawn(&self) -> bool {
        self.was_stopped_by(Code::Outdated) || self.was_stopped_by(Code::StayCanceled)
    }
}

/// What the scheduled ones among a thread's `replies` became.
pub fn scheduled_messages(replies: &[Operation]) -> Vec<MessageId> {
    replies
        .iter()
        .filter(|reply| reply.occasion().is_some())
        .filter_map(Operation::message_id)
        .cloned()
        .collect()
}
