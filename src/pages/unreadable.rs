//! What a reader says when it does not know what it is looking at.

/// Markup or a response that the pack and the readers do not cover.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{entry}: {problem}")]
pub struct Unreadable {
    /// The pack entry, or the response's field, that let us down.
    pub entry: String,
    /// Never holds a guest's text.
    pub problem: String,
}

impl Unreadable {
    pub fn new(entry: &str, problem: impl ToString) -> Self {
        Self { entry: entry.to_owned(), problem: problem.to_string() }
    }
}
