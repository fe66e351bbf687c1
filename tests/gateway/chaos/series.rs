//! Writes made one after another, each under a failure of its own, and judged together.

use std::{cell::RefCell, collections::BTreeMap};

use serde_json::Value;

use super::{
    intent::{Edit, Intent},
    judge::{Asked, story},
    rig::Rig,
};
use crate::harness::*;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Reply,
    Block,
    Price,
}

pub struct Series {
    pub rig: Rig,
    site: Value,
    /// With how each ended.
    made: RefCell<Vec<(Asked, String)>>,
}

impl Series {
    pub async fn start(world: World) -> Self {
        Self { site: world.site.state().await, rig: Rig::start(world).await, made: RefCell::default() }
    }

    /// Makes one more write, and returns its operation: null if it got no further than the request.
    pub async fn write(&self, kind: Kind) -> Value {
        let number = self.made.borrow().len();
        let id = |list: &str| text(&self.site[list][number % items(&self.site[list]).len()]["id"]);
        let first = 96 + number as u64 / 3 * 3;
        let intent = match kind {
            Kind::Reply => Intent::reply(id("threads"), format!("Reply {number}")),
            Kind::Block => Intent::Calendar(vec![Edit::new(id("listings"), first..first + 2, "blocked")]),
            Kind::Price => Intent::Calendar(vec![Edit::new(id("listings"), first..first + 2, 2345)]),
        };
        let (asked, mut operations) = self.rig.write(intent).await;
        let operation = operations.pop().unwrap_or_default();
        self.made.borrow_mut().push((asked, operation["state"].as_str().unwrap_or("refused").into()));
        operation
    }

    /// Prints how the writes ended, and fails unless the site's record bears out every report.
    pub async fn judge(self) {
        let (asked, ends): (Vec<_>, Vec<_>) = self.made.take().into_iter().unzip();
        let mut counts = BTreeMap::<_, usize>::new();
        ends.into_iter().for_each(|end| *counts.entry(end).or_default() += 1);
        println!("{} writes: {counts:?}", asked.len());
        let findings = self.rig.verdict(&asked).await;
        assert!(findings.is_empty(), "{findings:#?}");
    }
}

pub fn describe(operation: &Value) -> String {
    if operation.is_null() { "refused".into() } else { story(operation) }
}
