//! Searching the stored messages and names.

use super::Memory;
use crate::{
    domain::{Account, Code, KnownThread, ListingId, passage, search_words},
    runtime::{Failure, Result},
    store::{KnownText, Said},
    wire::{FoundThread, Match, SearchResult, Searched},
};

const LONGEST_SEARCH: usize = 200;
/// How many of the newest matches are sorted into threads.
const MOST_HITS: u32 = 1000;
const MATCHES_SHOWN: usize = 3;

impl Memory {
    /// Finds the messages in which, with their guest's name, each word of `asked` begins a word.
    pub async fn search(
        &self,
        account: &Account,
        asked: &str,
        listing: Option<&ListingId>,
        limit: usize,
    ) -> Result<SearchResult> {
        let refuse = |why: String| Err(Failure::new(Code::InvalidRequest, why));
        if asked.chars().count() > LONGEST_SEARCH {
            return refuse(format!("a search is at most {LONGEST_SEARCH} characters"));
        }
        let words = search_words(asked);
        if words.is_empty() {
            return refuse("the search holds no word".into());
        }
        let hits = self.store.find_texts(&account.name, &words, MOST_HITS).await?;
        let mut known = self.threads(account).await?;
        known.retain(|_, known| listing.is_none() || known.row.listing_id.as_ref() == listing);
        // Nothing fetches the archive, or messages that are too old to keep.
        let oldest = self.settings.retention.oldest_reading();
        let counts = |KnownThread { row, .. }: &&KnownThread| {
            row.archived != Some(true) && row.at.is_none_or(|at| at >= oldest)
        };
        let searched = Searched {
            threads: known.values().filter(counts).filter(|known| known.is_covered()).count(),
            of: known.values().filter(counts).count(),
            inbox_has_more: !self.has_the_whole_inbox(account).await?,
        };
        let mut result =
            SearchResult { threads: Vec::new(), has_more: hits.len() == MOST_HITS as usize, searched };
        let (mut names, messages): (Vec<_>, Vec<_>) = hits.into_iter().partition(|hit| hit.said.is_none());
        names.sort_by_key(|name| std::cmp::Reverse(known.get(&name.thread_id).map(|known| known.row.at)));
        for KnownText { thread_id, said, .. } in names.into_iter().chain(messages) {
            if let Some(known) = known.remove(&thread_id) {
                result.has_more |= result.threads.len() == limit;
                result.threads.extend(
                    (result.threads.len() < limit)
                        .then(|| FoundThread { thread: known.row, matches: Vec::new() }),
                );
            }
            let found = result.threads.iter_mut().find(|found| found.thread.thread_id == thread_id);
            if let Some(found) = found.filter(|found| found.matches.len() < MATCHES_SHOWN)
                && let Some(Said { message_id, at, direction, text }) = said
                && let Some(text) = passage(&text, &words)
            {
                found.matches.push(Match { message_id, at, direction, text });
            }
        }
        Ok(result)
    }
}
