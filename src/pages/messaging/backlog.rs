//! When to read a thread that is being scrolled back. A reading takes as long as the thread is, so one after
//! every step would make ten times the messages cost a hundred times the work.

/// Below this many messages, every change is read at once.
const LONG: usize = 200;

/// A cheap look at the page. `R` tells one row from another.
#[derive(PartialEq)]
pub struct Glance<R> {
    pub rows: usize,
    pub highest: Option<R>,
    pub lowest: Option<R>,
    pub answers: usize,
}

/// What has changed on the page and is not yet in the reading.
pub struct Backlog<R> {
    last: Option<Glance<R>>,
    has_unread_rows: bool,
    is_behind: bool,
    /// The size at which the next reading is due.
    due: usize,
    /// The size at which the caller may have enough, if it knows one.
    goal: Option<usize>,
}

pub struct Step {
    pub reads_rows: bool,
    pub joins: bool,
}

impl<R: PartialEq> Backlog<R> {
    pub fn new(goal: Option<usize>) -> Self {
        Self { last: None, has_unread_rows: false, is_behind: false, due: 0, goal }
    }

    /// `held` is how many messages the rows have given so far. A page that `has_stalled` is read in any case.
    pub fn step(&mut self, now: Glance<R>, held: usize, has_stalled: bool) -> Step {
        let last = self.last.as_ref();
        // Rows can wait only in a list that keeps them.
        let keeps_rows = last.is_some_and(|last| {
            now.lowest == last.lowest
                && (now.rows > last.rows || now.rows == last.rows && now.highest == last.highest)
        });
        if last != Some(&now) {
            (self.has_unread_rows, self.is_behind) = (true, true);
        }
        let size = held.max(now.rows);
        let joins = self.is_behind && (size < LONG || size >= self.due || has_stalled);
        let reads_rows = self.has_unread_rows && (joins || !keeps_rows);
        if joins {
            self.due = (2 * size).min(self.goal.unwrap_or(usize::MAX));
        }
        self.has_unread_rows &= !reads_rows;
        self.is_behind &= !joins;
        self.last = Some(now);
        Step { reads_rows, joins }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows are numbered from the latest.
    fn glance(lowest: usize, highest: usize) -> Glance<usize> {
        Glance { rows: highest - lowest, highest: Some(highest), lowest: Some(lowest), answers: highest / 50 }
    }

    #[test]
    fn a_list_that_keeps_its_rows_is_read_as_it_doubles_at_the_goal_and_when_it_stalls() {
        let readings = |goal| {
            let mut backlog = Backlog::new(goal);
            let mut is_read = |rows, stalled| backlog.step(glance(0, rows), 0, stalled).reads_rows;
            let sizes = Vec::from_iter((50..=3000).step_by(50).filter(|rows| is_read(*rows, false)));
            (sizes, [is_read(3000, false), is_read(3000, true), is_read(3000, true)])
        };
        assert_eq!(readings(None), (vec![50, 100, 150, 300, 600, 1200, 2400], [false, true, false]));
        assert_eq!(readings(Some(2990)), (vec![50, 100, 150, 300, 600, 1200, 2400, 3000], [false; 3]));
    }

    #[test]
    fn rows_that_the_list_drops_are_read_at_every_step_and_joined_seldom() {
        for (window, pins_its_last_row) in [(10, false), (300, false), (300, true)] {
            let (mut backlog, mut long_joins) = (Backlog::new(None), 0);
            for lowest in (0..3000).step_by(5) {
                let mut now = glance(lowest, lowest + window);
                now.lowest = now.lowest.filter(|_| !pins_its_last_row);
                let step = backlog.step(now, lowest + window, false);
                assert!(step.reads_rows);
                long_joins += usize::from(step.joins && lowest + window >= LONG);
            }
            assert!((3..=4).contains(&long_joins), "{long_joins} joins in 600 steps");
        }
    }
}
