//! When the gateway looks again, by itself, at a write that it could not confirm.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};

use crate::domain::Operation;

impl Operation {
    /// `schedule` counts from the operation's end. Looks that were missed become one.
    pub fn next_recheck(&self, schedule: &[Duration]) -> Option<DateTime<Utc>> {
        let ended = self.doubted_at.filter(|_| self.is_unresolved())?;
        let times =
            schedule.iter().filter_map(|after| ended.checked_add_signed(TimeDelta::from_std(*after).ok()?));
        times.filter(|due| self.looked_again_at.is_none_or(|last| last < *due)).min()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::{Outcome, Resolution, run_samples::*};

    #[test]
    fn rechecks_follow_the_schedule_while_a_write_is_unresolved() {
        let schedule = [60, 300, 3600].map(Duration::from_secs);
        let next = |run: &Operation| run.next_recheck(&schedule).map(|due| (due - NOW).num_seconds());
        let mut run = drafted(vec![change(1, 1, json!({ "price": 120 }))], &february());
        run.approve("owner", false, NOW).unwrap();
        assert_eq!(next(&run), None);
        press(&mut run, &mut february(), 0);
        for (looked, due) in
            [(None, Some(60)), (Some(3600), None), (Some(60), Some(300)), (Some(900), Some(3600))]
        {
            run.looked_again_at = looked.map(|seconds| NOW + TimeDelta::seconds(seconds));
            assert_eq!(next(&run), due);
        }
        run.resolution = Some(Resolution {
            outcome: Outcome::DidNotHappen,
            note: String::new(),
            by: "owner".into(),
            at: NOW,
        });
        assert_eq!(next(&run), None);
    }
}
