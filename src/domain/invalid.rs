//! The one error of the domain: a value that cannot be what it claims to be.

/// Why a value was refused, in words for the person who supplied it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    /// Refuses `value`, quoting no more of it than a message can carry.
    pub fn value(value: &str, why: &str) -> Self {
        let shown: String = value.chars().take(60).collect();
        Self(format!("{shown:?} {why}"))
    }
}

/// One of an enum's words, in any letter case and with a space or a hyphen for `_`.
pub fn word<T: std::str::FromStr + strum::VariantNames>(name: &str, text: &str) -> Result<T, Invalid> {
    let known = || Invalid::value(text, &format!("is no `{name}`: use one of {}", T::VARIANTS.join(", ")));
    text.trim().replace([' ', '-'], "_").parse().map_err(|_| known())
}
