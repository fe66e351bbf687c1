//! Ids, money, nights, threads and the life of an operation. Pure: no I/O and nothing async.

mod account;
mod calendar;
mod dates;
mod event;
mod harmless;
mod ids;
mod invalid;
mod locale;
mod messaging;
mod money;
mod next_action;
mod operation;
mod problem;
#[cfg(test)]
mod property_tests;
mod reservations;
mod schedule;
mod sheet;

pub use account::{
    caller::{Approval, Caller, IdempotencyKey, Scope},
    site::{AIRBNB, AUTOMATION_WARNING, Account, AccountState, Site},
};
pub use calendar::run::{
    change::{Availability, Change, Fault, MONTHS_AHEAD, changes_key, faults, horizon, whole_price},
    edit::{Edit, NightsSighting, Setting},
    fixed_price::{StayFixed, detour_of, with_detours},
    merge::{Rows, merge},
    plan::{inverse, plan, unplannable},
    results::{NightOutcome, NightResult, Progress},
    work::{CalendarWork, Effect, still_ahead},
};
pub use calendar::{
    bounds::{PriceBounds, large_move},
    cell::Cell,
    feed::FeedEvent,
    feed_check::{FeedDifference, feed_differences, is_in_a_feed},
    flags::{Flag, FlagKind, flags},
    history::{NightChange, NightField},
    night::{
        BlockReason, Listing, Night, NightState, Nights, PriceType, Span, Stay, listing_label, priced_spans,
        spans,
    },
    night_map::NightMap,
    stretch::{Comparison, Shift, Stretch, Values},
    wish::{
        Wish,
        asked::{Asked, Moved, Skipped, Why},
        request::{ChangeRequest, check_changes},
        resolve::Standing,
        terms::{Listings, Only, Percent, Weekdays},
    },
};
#[cfg(test)]
pub use calendar::{night::samples, run::samples as run_samples};
pub use dates::{Day, When, readings};
pub use event::{Event, EventFilter, EventType, StoredEvent};
pub use harmless::{harmless, harmless_lines};
pub use ids::{
    AccountName, ListingId, MessageId, NodeName, PersonId, ReservationCode, ScheduleName, TemplateName,
    ThreadId, TokenName,
};
pub use invalid::{Invalid, word};
pub use locale::Locale;
pub use messaging::{
    contact::contact_warning,
    facts::{Facts, MOST_FACTS, USUAL_FACTS, fact_name, fact_text},
    inbox::{Inbox, ThreadSummary, prioritise},
    inbox_marks::{InboxMarks, ThreadMark},
    known::KnownThread,
    reply::{DEDUPE_WINDOW, Reply, ReplySighting, ReplyText, check_nobody_wrote, copies},
    template::{Field, NamedTemplate, Particulars, Template},
    thread::{
        Direction, Intent, Message, MessageDetails, MessageKind, Quote, Role, Source, Thread, Trip, landmark,
    },
    words::{passage, search_words},
};
pub use money::{Amount, Currency};
pub use next_action::{NextAction, Wording};
pub use operation::{
    answered::Since,
    approval::check_not_declined,
    escalation::Escalation,
    excerpt::Excerpt,
    follow_up::{Fate, FollowUp, FollowUpKind, follow_up_tag},
    press::{Attempt, Baseline, Press, PressState, Reaction, Sighting},
    record::{Operation, Outcome, Resolution, State, VALIDITY},
    search::{Action, Dates, Search, UNDO_TAG, period, picture_tag, plain_words},
    shared::{List, Shared},
    step::{Focus, KeptOn, Shot, ShotKind, Step, StepKind},
    work::{Hashed, Work, WritePage},
};
pub use problem::{Code, Problem};
pub use reservations::{
    movements::{DoubleBooking, Movements, double_bookings},
    reconcile::reconcile_reservations,
    reservation::{Reservation, ReservationStatus, sort_by_check_in, unread_texts},
    stay_marks::StayMarks,
};
pub use schedule::{
    followed::{FollowedStay, Noticed},
    occasion::{Blank, Identity, Occasion, scheduled_messages},
    rule::{Anchor, MOST_DAYS, Schedule, StandingApproval},
    timed::{GRACE, too_late},
    times::{TimeOfDay, send_at},
    timetable::{Owed, Planned, Timetable, UpcomingState},
};
pub use sheet::{Row, Sheet};
