//! A statement that is put together piece by piece. sqlx's own builder writes `?`, which PostgreSQL does not take.

use sqlx::{Any, Arguments, AssertSqlSafe, Encode, Type, any::AnyArguments, query::Query, query_with};

/// Its text is ours, and every value is bound.
pub struct Sql(String, AnyArguments);

impl Sql {
    pub fn new(start: impl Into<String>) -> Self {
        Self(start.into(), AnyArguments::default())
    }

    pub fn push(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.0 += text.as_ref();
        self
    }

    pub fn push_bind<'a>(&mut self, value: impl Encode<'a, Any> + Type<Any>) -> &mut Self {
        Arguments::add(&mut self.1, value).expect("texts, numbers and switches can always be bound");
        self.push(format!("${}", self.1.len()))
    }

    /// `values` adds one row's, with commas between them.
    pub fn push_rows<T>(&mut self, rows: impl IntoIterator<Item = T>, mut values: impl FnMut(&mut Self, T)) {
        for (place, row) in rows.into_iter().enumerate() {
            values(self.push(if place == 0 { " VALUES (" } else { ", (" }), row);
            self.push(")");
        }
    }

    pub fn build(self) -> Query<'static, Any, AnyArguments> {
        query_with(AssertSqlSafe(self.0), self.1)
    }
}
