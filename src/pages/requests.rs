//! Tells the guard which of the site's requests read and which write.

use std::sync::Arc;

use url::Url;

use crate::{
    browser::{Request, Rules},
    selectors::Pack,
};

pub struct SiteRules {
    pub pack: Arc<Pack>,
    pub may_mark_read: bool,
}

impl Rules for SiteRules {
    fn intercepted(&self) -> Vec<String> {
        self.pack.entry("address.api").texts().map(|path| format!("*{path}")).collect()
    }

    fn classify(&self, method: &str, url: &str) -> Request {
        let pack = &self.pack;
        let Ok(url) = Url::parse(url) else { return Request::Harmless };
        let operation =
            pack.entry("operation.in_address").captures(url.path()).and_then(|found| found.name("name"));
        let name = operation.map_or(url.path(), |name| name.as_str());
        let reads =
            [pack.entry("operation.inbox"), pack.entry("operation.thread"), pack.entry("operation.calendar")];
        let writes = [
            pack.entry("operation.send"),
            pack.entry("operation.save_grid"),
            pack.entry("operation.save_price"),
        ];
        let marks_read = pack.entry("operation.mark_read").names(name);
        if writes.iter().any(|entry| entry.names(name)) || marks_read && !self.may_mark_read {
            Request::Write(name.into())
        } else if marks_read || reads.iter().any(|entry| entry.names(name)) {
            Request::Watched(name.into())
        } else if ["GET", "HEAD", "OPTIONS"].contains(&method)
            || pack.entry("operation.background").names(name)
        {
            Request::Harmless
        } else {
            Request::Unknown(name.into())
        }
    }
}
