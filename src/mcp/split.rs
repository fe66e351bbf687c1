//! Splitting any JSON into pieces of the same shape, each within a number of tokens.

use serde_json::{Map, Value, json};

/// For the `part` that marks a piece of an object.
const MARK: usize = 20;
/// A longer run of letters is no word, and may take a token for each.
const LONGEST_WORD: usize = 12;

/// Errs on the high side, since the client's tokenizer is unknown. Each digit, capital and byte beyond ASCII is a
/// token, and so are three small letters, or two other signs.
fn tokens(text: &str) -> usize {
    let kind = |byte: &u8| match byte {
        b'a'..=b'z' => 3,
        b'0'..=b'9' | b'A'..=b'Z' | 128.. => 1,
        _ => 2,
    };
    let runs = text.as_bytes().chunk_by(|one, next| kind(one) == kind(next));
    runs.map(|run| {
        run.len().min(LONGEST_WORD).div_ceil(kind(&run[0])) + run.len().saturating_sub(LONGEST_WORD)
    })
    .sum()
}

/// With the comma that follows it.
pub fn size(value: &Value) -> usize {
    tokens(&value.to_string()) + 1
}

/// Nothing is lost. A list is split between its items, and an item or a text only if it is too large by itself.
/// Each piece of an object repeats its small fields, and has a `part` such as "2 of 3".
pub fn split(value: Value, room: usize) -> Vec<Value> {
    match value {
        value if size(&value) <= room => vec![value],
        Value::Array(items) => {
            let pieces = items.into_iter().map(|item| split(item, room.saturating_sub(2)));
            pack(pieces, room.saturating_sub(2), size).into_iter().map(Value::Array).collect()
        }
        Value::Object(fields) => split_object(fields, room.saturating_sub(MARK)),
        Value::String(text) if text.chars().nth(1).is_some() => {
            let middle = text.char_indices().nth(text.chars().count() / 2).map_or(0, |(place, _)| place);
            let halves: [&str; 2] = text.split_at(middle).into();
            halves.into_iter().flat_map(|half| split(half.into(), room)).collect()
        }
        value => vec![value],
    }
}

fn split_object(fields: Map<String, Value>, room: usize) -> Vec<Value> {
    let field_size = |(name, value): &(String, Value)| tokens(name) + 2 + size(value);
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_cached_key(field_size);
    // The largest is never repeated, so there is always a piece.
    let (mut repeated, mut used) = (0, 0);
    while repeated + 1 < fields.len() && used + field_size(&fields[repeated]) <= room / 4 {
        used += field_size(&fields[repeated]);
        repeated += 1;
    }
    let room = room - used;
    let pieces = fields.split_off(repeated).into_iter().map(|(name, value)| {
        let pieces = split(value, room.saturating_sub(tokens(&name) + 2));
        Vec::from_iter(pieces.into_iter().map(|piece| (name.clone(), piece)))
    });
    // The largest comes first, as that is what was asked for.
    let groups = pack(pieces.rev(), room, field_size);
    let count = groups.len();
    let piece = |(place, group): (usize, Vec<(String, Value)>)| {
        let part = ("part".to_owned(), json!(format!("{} of {count}", place + 1)));
        Value::Object([part].into_iter().chain(fields.iter().cloned()).chain(group).collect())
    };
    groups.into_iter().enumerate().map(piece).collect()
}

/// Groups things in their order. The pieces of one thing never share a group.
fn pack<T>(things: impl Iterator<Item = Vec<T>>, room: usize, size: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    let (mut groups, mut left) = (Vec::<Vec<T>>::new(), 0);
    for pieces in things {
        for (place, piece) in pieces.into_iter().enumerate() {
            let needed = size(&piece);
            match groups.last_mut() {
                Some(group) if place == 0 && needed <= left => group.push(piece),
                _ => {
                    groups.push(vec![piece]);
                    left = room;
                }
            }
            left = left.saturating_sub(needed);
        }
    }
    groups
}
