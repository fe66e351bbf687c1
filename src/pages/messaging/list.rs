//! A list's rows as they lie on the screen, whatever their order in the markup and whichever element scrolls.

use serde_json::json;

use crate::{
    browser::{Element, Script},
    pages::{Visit, error::Result, visit::between_documents},
    selectors::Entry,
};

const SCROLL: Script = Script(include_str!("../scripts/scroll-list.js"));

pub struct List<'a> {
    visit: &'a Visit,
    /// The highest first.
    pub rows: Vec<Element>,
    /// How many are drawn.
    pub count: usize,
}

impl<'a> List<'a> {
    pub async fn of(visit: &'a Visit, row: &Entry) -> Result<Self> {
        let mut rows = visit.all(row).await?;
        rows.sort_by(|a, b| a.centre.1.total_cmp(&b.centre.1));
        Ok(Self { visit, count: rows.len(), rows })
    }

    /// With only the highest and the lowest row, for a list that may hold thousands.
    pub async fn by_its_ends(visit: &'a Visit, row: &Entry) -> Result<Self> {
        let (count, rows) = visit.ends(row).await?;
        Ok(Self { visit, rows, count })
    }

    pub fn is_drawn(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Scrolls just past the highest row that is drawn.
    pub async fn step_up(&self) -> Result<()> {
        self.scroll(self.rows.first(), -1, false).await
    }

    /// Scrolls just past the lowest row that is drawn.
    pub async fn step_down(&self) -> Result<()> {
        self.scroll(self.rows.last(), 1, false).await
    }

    pub async fn go_to_bottom(&self) -> Result<()> {
        self.scroll(self.rows.last(), 1, true).await
    }

    async fn scroll(&self, row: Option<&Element>, way: i8, is_all_the_way: bool) -> Result<()> {
        let Some(row) = row else { return Ok(()) };
        let movement = json!({ "way": way, "isAllTheWay": is_all_the_way });
        between_documents(self.visit.tab.run_on(&row.handle, SCROLL, movement).await)
    }
}
