//! Values that an operation's copies share until one changes them, so a long run is cheap to copy and to compare.

use std::{
    ops::{Deref, DerefMut, Index, IndexMut},
    sync::Arc,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Items to a chunk of a [`List`].
const CHUNK: usize = 64;

#[derive(Debug, Clone, Default)]
pub struct Shared<T>(Arc<T>);

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, to)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        T::deserialize(from).map(Self::from)
    }
}

/// A `Vec` of which a change copies only the item and its chunk.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "Vec<T>")]
pub struct List<T>(Vec<Shared<Vec<Shared<T>>>>);

impl<T> List<T> {
    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * CHUNK + last.len())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index / CHUNK)?.get(index % CHUNK).map(Deref::deref)
    }

    pub fn first(&self) -> Option<&T> {
        self.get(0)
    }

    pub fn last(&self) -> Option<&T> {
        self.iter().next_back()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// The items that `earlier` does not have in the same place.
    pub fn changed_from<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (usize, &'a T)>
    where
        T: PartialEq,
    {
        self.0.iter().enumerate().flat_map(|(number, chunk)| {
            let before = earlier.0.get(number);
            let items = if before == Some(chunk) { &[] } else { chunk.as_slice() };
            let changed = items
                .iter()
                .enumerate()
                .filter(move |(place, item)| before.and_then(|before| before.get(*place)) != Some(*item));
            changed.map(move |(place, item)| (number * CHUNK + place, &**item))
        })
    }
}

impl<T: Clone> List<T> {
    pub fn push(&mut self, item: T) {
        match self.0.last_mut() {
            Some(last) if last.len() < CHUNK => last.push(item.into()),
            _ => self.0.push(vec![Shared::from(item)].into()),
        }
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flat_map(|chunk| chunk.iter_mut()).map(DerefMut::deref_mut)
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.iter().cloned().collect()
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<usize> for List<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index / CHUNK].0[index % CHUNK].0
    }
}

impl<T: Clone> IndexMut<usize> for List<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index / CHUNK][index % CHUNK]
    }
}

impl<T: Clone> Extend<T> for List<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter().map(Shared::from).peekable();
        let chunk = || items.peek().is_some().then(|| Vec::from_iter(items.by_ref().take(CHUNK)).into());
        Self(std::iter::from_fn(chunk).collect())
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Clone> IntoIterator for List<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.to_vec().into_iter()
    }
}

impl<'a, T: Sync + Send> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = Box<dyn Iterator<Item = &'a T> + Send + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_changes_alone_and_knows_where() {
        for length in [1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK] {
            let original = List::from_iter(0..length);
            let mut copy = original.clone();
            copy[length - 1] = 1000;
            copy.push(1001);
            assert_eq!(original.to_vec(), Vec::from_iter(0..length));
            assert_eq!(Vec::from_iter(copy.changed_from(&original)), [(length - 1, &1000), (length, &1001)]);
            assert_eq!((copy.len(), copy.last(), copy.get(length + 1)), (length + 1, Some(&1001), None));
        }
    }
}
