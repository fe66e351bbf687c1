//! Approved work that waits for its account: a pause, a challenge or a sign-out does not use it up.

use crate::domain::{Account, AccountState, Code, Operation, Problem, State};

impl Code {
    /// The state that it shows its account to be in. Asking again makes each of these worse.
    pub fn account_state(self) -> Option<AccountState> {
        match self {
            Self::SignedOut => Some(AccountState::SignedOut),
            Self::Challenged => Some(AccountState::Challenged),
            Self::RateLimited => Some(AccountState::RateLimited),
            _ => None,
        }
    }

    /// Whether work that meets it waits until a person has put the account right.
    pub fn holds_work(self) -> bool {
        matches!(self, Self::Paused | Self::Challenged | Self::SignedOut)
    }
}

impl Operation {
    /// What it waits for, if it does.
    pub fn held_by(&self) -> Option<&Problem> {
        self.error.as_ref().filter(|problem| !self.state.has_ended() && problem.code.holds_work())
    }

    /// Whether it has not begun, and follows `other` in its account's line for one thread or for the calendar.
    pub fn is_behind(&self, other: &Self) -> bool {
        let [thread, others] = [self, other].map(|each| each.reply().map(|reply| &reply.thread_id));
        self.state == State::Approved
            && matches!(other.state, State::Approved | State::Attempted)
            && !(self.manual || other.manual)
            && (&self.account, thread) == (&other.account, others)
            && (other.in_line_since(), other.created_at) < (self.in_line_since(), self.created_at)
    }

    /// Whether what it waits for is still so. Each try loads a page, so none is made until then.
    pub fn is_still_held(&self, account: &Account) -> bool {
        self.held_by().is_some_and(|problem| match problem.code {
            Code::Paused => account.paused,
            Code::Challenged => account.health == AccountState::Challenged,
            _ => account.health == AccountState::SignedOut,
        })
    }
}
