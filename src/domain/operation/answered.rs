//! What our own replies have added to a thread since a draft was made.

use chrono::{DateTime, Utc};

use crate::domain::{Code, Direction, NextAction, Operation, Problem, Quote, State, Work};

/// Never stored: it is worked out whenever a draft is shown or approved.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Since {
    /// The operations that have answered the thread or are about to, oldest first.
    pub answers: Vec<String>,
    /// Their texts, among whatever else they found in the thread.
    pub said: Vec<Quote>,
    /// They found that a person has written, so the draft can no longer be sent as it is.
    pub is_overtaken: bool,
}

impl Since {
    pub fn warning(&self) -> Option<String> {
        let answer = self.answers.last()?;
        let then = match self.is_overtaken {
            true => "a person has written too, so it can be sent only after an edit",
            false => "this would be a second answer",
        };
        Some(format!("operation {answer} has answered this thread since the draft was made; {then}"))
    }
}

impl Operation {
    fn arrived_after(&self, moment: DateTime<Utc>) -> bool {
        self.occasion().is_none() && self.went_through() && self.attempted_at().is_some_and(|at| at > moment)
    }

    /// Brings a reply's draft up to date. `replies` are every account's to its thread, newest first.
    pub fn catch_up(&mut self, replies: &[Self]) {
        let (Work::Reply(draft), State::Drafted) = (&mut self.work, self.state) else { return };
        // A scheduled message answers nobody, and a reply that waits for its time has not answered yet.
        if draft.occasion.is_some() {
            return;
        }
        let is_since = |other: &&Self| {
            let is_on_its_way = match other.state {
                State::Approved => other.send_at().is_none(),
                state => state == State::Attempted && other.occasion().is_none(),
            };
            is_on_its_way || other.arrived_after(self.created_at)
        };
        let mut answers = Vec::from_iter(replies.iter().rev().filter(is_since));
        answers.sort_by_key(|other| (other.attempted_at().is_none(), other.attempted_at()));
        let is_ours = |quote: &Quote| {
            let mut texts = answers.iter().filter_map(|other| Some(&other.reply()?.text));
            quote.direction == Direction::Outbound
                && texts.any(|text| quote.text.as_deref().is_some_and(|said| text.is_like(said)))
        };
        let (mut since, last_seen) = (Since::default(), draft.context.last().and_then(|quote| quote.at));
        for (other, reply) in answers.iter().filter_map(|other| Some((other, other.reply()?))) {
            for quote in reply.context.iter().filter(|_| reply.basis != draft.basis) {
                let is_same = |known: &Quote| {
                    (known.direction, known.at, &known.text) == (quote.direction, quote.at, &quote.text)
                };
                let is_known = draft.context.iter().chain(&since.said).any(is_same);
                if quote.at >= last_seen && !is_known && !is_ours(quote) {
                    since.is_overtaken |= quote.direction != Direction::System;
                    since.said.push(quote.clone());
                }
            }
            since.answers.push(other.id.clone());
            since.said.push(Quote {
                direction: Direction::Outbound,
                sender: (!other.went_through()).then(|| "Approved, and on its way".into()),
                at: other.attempted_at(),
                text: Some(reply.text.as_str().to_owned()),
                kind: None,
            });
        }
        draft.since = since;
    }

    /// For a reply that has ended: none of the thread's other `replies` has arrived since it was drafted.
    pub fn check_not_answered_by(&self, replies: &[Self]) -> Result<(), Problem> {
        replies.iter().find(|other| other.id != self.id && other.arrived_after(self.created_at)).map_or(
            Ok(()),
            |answer| {
                Err(Problem::new(
                    Code::AnsweredSince,
                    format!("operation {} has answered this thread since", answer.id),
                ))
            },
        )
    }

    /// For a draft that has caught up.
    pub fn check_unanswered(&self) -> Result<(), Problem> {
        let Some(answer) = self.reply().and_then(|reply| reply.since.answers.last()) else { return Ok(()) };
        let why = format!(
            "operation {answer} has answered this thread since this reply was drafted, so it was not sent"
        );
        Err(Problem::new(Code::AnsweredSince, why).then(NextAction::SendAlso))
    }
}
