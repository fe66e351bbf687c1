//! What operations are found by, and a question such as "who blocked this week?" as a search.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::domain::{
    AccountName, Availability, Day, Invalid, Listing, ListingId, Nights, Operation, Setting, State,
    follow_up_tag,
};

const LONGEST_QUESTION: usize = 200;
const FILLERS: &str = "a all been calendar change changed changes did has have is it made me night nights s show \
    that the was we were what when which who why";
/// These also join a name to its days, so they do not make a question a sentence.
const JOINERS: &str = "and at by for from in of on to with";
/// People are called so. Only in a sentence are these fillers or kinds.
const ALSO_NAMES: &str = "an block do my price";
/// Of an undo, and of what it undoes.
pub const UNDO_TAG: &str = "word:undo";
/// The most words that a date is written in: `16 June 2027`.
const LONGEST_DATE: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Action {
    Reply,
    Block,
    Open,
    Price,
}

impl From<Setting> for Action {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::State(Availability::Blocked) => Self::Block,
            Setting::State(Availability::Open) => Self::Open,
            Setting::Price(_) => Self::Price,
        }
    }
}

/// What a search's period is compared with.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Dates {
    #[default]
    Either,
    /// The day on which the operation was drafted.
    Made,
    /// The nights that it names.
    Nights,
}

/// Every part that is given must hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Search {
    pub account: Option<AccountName>,
    pub state: Option<State>,
    pub listing: Option<ListingId>,
    /// Anyone who took one of its steps.
    pub actor: Option<String>,
    pub action: Option<Action>,
    /// Of a guest's, a listing's or an actor's name, or an id.
    pub words: Vec<String>,
    /// How its id goes on after `op_`.
    pub id_start: Option<String>,
    pub period: Option<Nights>,
    pub dates: Dates,
    pub needs_a_person: Option<bool>,
    /// Only those older than the operation with this id.
    pub before: Option<String>,
    /// Leaves out the replies that schedules have made.
    pub hides_scheduled: bool,
}

/// The days from `first` to `last`, both included. An end that is left out is open.
pub fn period(first: Option<NaiveDate>, last: Option<NaiveDate>) -> Result<Option<Nights>, Invalid> {
    if first.is_none() && last.is_none() {
        return Ok(None);
    }
    let day = |year| NaiveDate::from_yo_opt(year, 1).expect("a year has a first day");
    let (first, last) = (first.unwrap_or(day(1999)), last.unwrap_or(day(2200)));
    Nights::new(first, last)
        .map(Some)
        .map_err(|_| Invalid(format!("the period ends on {last}, before it begins on {first}")))
}

impl Search {
    /// Adds what `question` asks. Parts that are set already stay. No question but an empty one finds everything.
    pub fn understand(&mut self, question: &str, today: NaiveDate) -> Result<(), Invalid> {
        if question.chars().count() > LONGEST_QUESTION {
            return Err(Invalid(format!("a search is at most {LONGEST_QUESTION} characters")));
        }
        let question = question.to_lowercase();
        let parts =
            Vec::from_iter(question.split_whitespace().map(|part| part.trim_matches(['?', '!', '"', ','])));
        let (parts, owners): (Vec<_>, Vec<_>) = parts
            .into_iter()
            .map(|part| {
                part.strip_suffix("'s")
                    .or(part.strip_suffix("’s"))
                    .map_or((part, false), |owner| (owner, true))
            })
            .unzip();
        let (mut rest, mut periods, mut words) = (&parts[..], Vec::new(), Vec::new());
        while let [first, ..] = rest {
            let mut lengths = (1..=LONGEST_DATE.min(rest.len())).rev();
            match lengths.find_map(|length| Some((length, days(&rest[..length].join(" "), today)?))) {
                Some((length, named)) => {
                    periods.push(named?);
                    rest = &rest[length..];
                }
                None => {
                    match first.strip_prefix("op_").filter(|start| is_id_start(start)) {
                        Some(start) => self.id_start = Some(start.into()),
                        None => words.extend(plain_words(first)),
                    }
                    rest = &rest[1..];
                }
            }
        }
        let (first, last) =
            (periods.iter().map(|days| days.first()).min(), periods.iter().map(|days| days.last()).max());
        let mut asked = Self { period: period(first, last)?, ..Self::default() };
        let is_sentence = owners.contains(&true)
            || words.iter().any(|word| {
                !is_among(ALSO_NAMES, word)
                    && (is_among(FILLERS, word) || action(word).is_some() || word.parse::<State>().is_ok())
            });
        for word in &words {
            asked.take(word, is_sentence);
        }
        if asked == Self::default() && !parts.is_empty() && self.id_start.is_none() {
            match &words[..] {
                [] => return Err(Invalid("the search holds no word and no date".into())),
                [word] if word.parse::<State>().is_ok() => asked.state = word.parse().ok(),
                _ => asked.words = words,
            }
        }
        self.period = self.period.or(asked.period);
        self.action = self.action.or(asked.action);
        self.state = self.state.or(asked.state);
        self.words.extend(asked.words);
        Ok(())
    }

    fn take(&mut self, word: &str, is_sentence: bool) {
        match (action(word), word.parse::<State>()) {
            _ if !is_sentence && is_among(ALSO_NAMES, word) => self.words.push(word.to_owned()),
            _ if is_among("undo undos undone undid", word) => self.words.push("undo".into()),
            (Some(action), _) => self.action = self.action.or(Some(action)),
            // In "who approved this?" these are steps, which most operations have long passed.
            (_, Ok(State::Drafted | State::Approved | State::Attempted)) => {}
            (_, Ok(state)) => self.state = self.state.or(Some(state)),
            _ if [FILLERS, JOINERS, ALSO_NAMES].iter().any(|list| is_among(list, word)) => {}
            _ => self.words.push(word.to_owned()),
        }
    }

    /// Reads a word by which nothing is tagged as a listing's nickname of today, or as the start of an id.
    pub fn reread(&mut self, word: &str, listings: &[Listing]) {
        let is_named = |listing: &&Listing| {
            let nickname = plain_words(listing.nickname.as_deref().unwrap_or_default());
            nickname.iter().any(|own| own == word)
                && nickname.iter().all(|own| self.words.contains(own) || is_among(FILLERS, own))
        };
        match &Vec::from_iter(listings.iter().filter(is_named))[..] {
            [listing] if self.listing.is_none() => {
                let nickname = plain_words(listing.nickname.as_deref().unwrap_or_default());
                self.words.retain(|own| !nickname.contains(own));
                self.listing = Some(listing.listing_id.clone());
            }
            _ if word.len() >= 6 && is_id_start(word) && self.id_start.is_none() => {
                self.words.retain(|own| own != word);
                self.id_start = Some(word.into());
            }
            _ => {}
        }
    }

    /// The tags that an operation must have, the rarest kind first.
    pub fn tags(&self) -> Vec<String> {
        let words = self.words.iter().map(|word| format!("word:{word}"));
        let listing = self.listing.iter().map(|id| format!("listing:{id}"));
        let actor = self.actor.iter().map(|name| format!("actor:{}", name.trim().to_lowercase()));
        words.chain(listing).chain(actor).chain(self.action.map(|action| format!("did:{action}"))).collect()
    }
}

fn is_id_start(text: &str) -> bool {
    (1..32).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn action(word: &str) -> Option<Action> {
    match word {
        "block" | "blocks" | "blocked" | "closed" => Some(Action::Block),
        "open" | "opened" | "unblocked" => Some(Action::Open),
        "price" | "prices" | "priced" => Some(Action::Price),
        "reply" | "replies" | "replied" | "sent" | "wrote" | "answered" | "message" | "messages" => {
            Some(Action::Reply)
        }
        _ => None,
    }
}

/// The days that `text` names, if it names any.
fn days(text: &str, today: NaiveDate) -> Option<Result<Nights, Invalid>> {
    let (week, month) = (today.week(Weekday::Mon).first_day(), today.with_day(1)?);
    let week_from = |first| Nights::new(first, first + Days::new(6));
    let month_from = |first| Nights::new(first, first + Months::new(1) - Days::new(1));
    if let [direction @ ("last" | "past" | "next"), count, unit @ ("days" | "nights" | "weeks")] =
        Vec::from_iter(text.split(' '))[..]
    {
        let count = u64::from(count.parse::<u16>().ok().filter(|count| (1..=1000).contains(count))?);
        let others = Days::new(if unit == "weeks" { 7 * count } else { count } - 1);
        return Some(if direction == "next" {
            Nights::new(today, today + others)
        } else {
            Nights::new(today - others, today)
        });
    }
    // Without its year, `16 june` is the nearest one.
    let in_year = |year| crate::domain::readings(&format!("{text} {year}")).pop();
    let is_day_and_month = text.split(' ').count() == 2 && text.contains(char::is_alphabetic);
    let years = (today.year() - 1..=today.year() + 1).filter(|_| is_day_and_month);
    if let Some(day) = years.filter_map(in_year).min_by_key(|day| (*day - today).abs()) {
        return Some(Ok(Nights::one(day)));
    }
    Some(match text {
        "today" | "tonight" => Ok(Nights::one(today)),
        "yesterday" => Ok(Nights::one(today - Days::new(1))),
        "tomorrow" => Ok(Nights::one(today + Days::new(1))),
        "this week" => week_from(week),
        "last week" => week_from(week - Days::new(7)),
        "next week" => week_from(week + Days::new(7)),
        "this month" => month_from(month),
        "last month" => month_from(month - Months::new(1)),
        "next month" => month_from(month + Months::new(1)),
        _ if !crate::domain::readings(text).is_empty() => text.parse().map(|Day(day)| Nights::one(day)),
        // A month with its year, but not one with a day: `june 2027`.
        _ if text.starts_with(char::is_alphabetic) => {
            month_from(*crate::domain::readings(&format!("1 {text}")).first()?)
        }
        _ => return None,
    })
}

impl Operation {
    /// What [`Search::tags`] asks for, its pictures and its follow-ups.
    pub fn tags(&self) -> BTreeSet<String> {
        let actors = self.steps.iter().map(|step| step.actor.as_str()).chain(self.approved_by.as_deref());
        let (actors, listings) = (BTreeSet::from_iter(actors), self.listings());
        let mut names = vec![self.id.as_str()];
        names.extend(&actors);
        names.extend(listings.iter().map(|id| id.as_str()));
        names.extend(self.listing_names.values().map(String::as_str));
        let mut tags = BTreeSet::new();
        if let Some(reply) = self.reply() {
            names.extend(
                [Some(reply.thread_id.as_str()), reply.guest.as_deref(), reply.reservation_id.as_deref()]
                    .into_iter()
                    .flatten(),
            );
            tags.insert(format!("did:{}", Action::Reply));
        }
        tags.extend(self.named_nights().map(|(_, action, _)| format!("did:{action}")));
        tags.extend(names.into_iter().flat_map(plain_words).map(|word| format!("word:{word}")));
        tags.extend(actors.iter().map(|actor| format!("actor:{actor}")));
        tags.extend(listings.iter().map(|id| format!("listing:{id}")));
        tags.extend(self.screenshots.iter().map(|shot| picture_tag(&shot.sha256)));
        tags.extend(self.follow_ups.iter().map(|later| follow_up_tag(&later.operation_id)));
        tags
    }

    /// Each thing that a calendar change asks for.
    pub fn named_nights(&self) -> impl Iterator<Item = (&ListingId, Action, Nights)> {
        self.calendar().into_iter().flat_map(|work| &work.changes).flat_map(|change| {
            change
                .settings()
                .filter_map(|setting| Some((&change.listing_id, setting.into(), change.nights().ok()?)))
        })
    }
}

pub fn picture_tag(sha256: &str) -> String {
    format!("picture:{sha256}")
}

/// In lower case, without accents.
pub fn plain_words(text: &str) -> Vec<String> {
    let plain: String = text.nfkd().filter(|c| !is_combining_mark(*c)).collect();
    plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asked on a Wednesday.
    fn understood(question: &str) -> Result<String, Invalid> {
        let mut search = Search::default();
        search.understand(question, "2027-06-16".parse().unwrap())?;
        let parts = [search.period.map(|days| days.to_string()), search.state.map(|state| state.to_string())];
        Ok(search.tags().into_iter().chain(parts.into_iter().flatten()).collect::<Vec<_>>().join(", "))
    }

    #[test]
    fn a_question_gives_its_action_its_days_and_its_names() {
        for (question, expected) in [
            ("Who blocked this week?", "did:block, 2027-06-14 to 2027-06-20"),
            ("  FAILED replies to Zoë, last month", "word:zoe, did:reply, 2027-05-01 to 2027-05-31, failed"),
            ("who approved the price of 4 July 2027", "did:price, 2027-07-04"),
            ("cottage opened in February 2028", "word:cottage, did:open, 2028-02-01 to 2028-02-29"),
            ("from 2027-01-05 to 20.1.2027", "2027-01-05 to 2027-01-20"),
            ("May", "word:may"),
            ("last week’s block", "did:block, 2027-06-07 to 2027-06-13"),
            ("16 June", "2027-06-16"),
            ("Dec 30th", "2026-12-30"),
            ("prices in the last 7 days", "did:price, 2027-06-10 to 2027-06-16"),
            ("what was undone", "word:undo"),
            ("", ""),
        ] {
            assert_eq!(understood(question).as_deref(), Ok(expected), "{question}");
        }
    }

    #[test]
    fn a_name_that_is_also_a_word_is_a_name_and_no_question_finds_everything() {
        for (question, expected) in [
            ("An", "word:an"),
            ("To", "word:to"),
            ("an nguyen", "word:an, word:nguyen"),
            ("Price", "word:price"),
            ("Maya Block in June 2027", "word:maya, word:block, 2027-06-01 to 2027-06-30"),
            ("prices", "did:price"),
            ("who made an open", "did:open"),
            ("show all", "word:show, word:all"),
            ("drafted", "drafted"),
        ] {
            assert_eq!(understood(question).as_deref(), Ok(expected), "{question}");
        }
        for question in ["?", "*", "🙂"] {
            assert!(understood(question).unwrap_err().0.contains("no word"), "{question}");
        }
    }

    #[test]
    fn an_ambiguous_date_is_refused() {
        assert!(understood("blocked 3/4/2027").unwrap_err().0.contains("ambiguous"));
    }
}
