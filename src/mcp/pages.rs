//! Paging a result that a client would refuse for its size. All its pages are cut from the one answer, so they
//! agree with each other, and asking for the next neither loads a page of the site nor repeats a write.

use std::time::Duration;

use serde_json::{Value, json};

use super::{
    Token,
    kept::Kept,
    problem,
    split::{size, split},
};

/// Claude Code's default limit for one result.
const MOST_TOKENS: usize = 25_000;
/// A result travels twice, as text and as structured content. The rest is for `cut` and the envelope.
const ROOM: usize = MOST_TOKENS / 2 - 500;
const KEPT: Duration = Duration::from_mins(10);

const GONE: &str = "That cursor is unknown, or older than ten minutes. Make the read again, or for an operation \
    call report_status.";

struct Paged {
    id: String,
    token: Token,
    pages: Vec<Value>,
}

#[derive(Default)]
pub struct Pages(Kept<Paged>);

impl Pages {
    /// The list `newest_last` is paged from its end.
    pub fn first(&self, mut result: Value, newest_last: Option<&str>, token: &Token) -> Value {
        if size(&result) <= ROOM {
            return result;
        }
        let turn = |page: &mut Value| {
            if let Some(list) = newest_last.and_then(|name| page.get_mut(name)?.as_array_mut()) {
                list.reverse();
            }
        };
        // A caller who went on from it before the last page would skip rows.
        let next_offset = result.as_object_mut().and_then(|fields| fields.shift_remove("next_offset"));
        let mut id = uuid::Uuid::new_v4().simple().to_string();
        id.truncate(12);
        turn(&mut result);
        let mut pages = split(result.clone(), ROOM);
        let count = pages.len();
        for (number, page) in (1..).zip(&mut pages) {
            let fields = result.as_object().into_iter().flatten();
            let incomplete = fields.filter(|(name, whole)| page.get(name.as_str()) != Some(*whole));
            let incomplete = Vec::from_iter(incomplete.map(|(name, _)| name.clone()));
            turn(page);
            let mut cut = json!({ "page": number, "pages": count, "incomplete": incomplete });
            let mut note =
                "This result is too large for one answer, and this is only one page of it. A field that is not \
                in `incomplete` is whole, and may be repeated on other pages: count it once.".to_owned();
            if newest_last.is_some() {
                note += " The first page has the newest messages.";
            }
            if number < count {
                cut["cursor"] = format!("{id}-{}", number + 1).into();
                note += " Call read_more with the cursor for the next page, or ask for less.";
            } else if let Some(offset) = &next_offset {
                page["next_offset"] = offset.clone();
            }
            cut["note"] = note.into();
            if let Some(fields) = page.as_object_mut() {
                fields.shift_remove("part");
                fields.shift_insert(0, "cut".into(), cut);
            }
        }
        let first = pages[0].clone();
        self.0.keep(Paged { id, token: token.clone(), pages }, KEPT);
        first
    }

    /// Only for the token that got the first page.
    pub fn at(&self, cursor: &str, token: &Token) -> Result<Value, Value> {
        let page = self.0.find(|paged| {
            let (id, number) = cursor.trim().split_once('-')?;
            let page = paged.pages.get(number.parse::<usize>().ok()?.checked_sub(1)?)?;
            (paged.id == id && paged.token == *token).then(|| page.clone())
        });
        page.ok_or_else(|| problem("not_found", GONE))
    }
}
