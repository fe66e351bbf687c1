//! What every read shares: a session, a paced tab, its picture, and second tries.

use backon::Retryable;
use futures_util::future::BoxFuture;

use super::{
    Failure, Gateway, Read, Result,
    session::{Session, second_tries},
};
use crate::{
    domain::{Account, Code},
    pages::{Purpose, Visit},
};

/// What a page gave, and what a person should look into.
pub(super) type Looked<'a, T> = BoxFuture<'a, Result<(T, Vec<String>)>>;

impl Gateway {
    /// Runs `look` in a tab of its own, and again in a new one after a passing fault.
    ///
    /// Call it as `self.read_page(account, purpose, screenshot, |session, visit| Box::pin(async move { … }))`,
    /// with references to whatever else the block needs.
    pub(super) async fn read_page<'g, T>(
        &'g self,
        account: &Account,
        purpose: Purpose,
        screenshot: bool,
        look: impl for<'a> Fn(&'a Session<'g>, &'a Visit) -> Looked<'a, T>,
    ) -> Result<Read<T>> {
        let purpose = if purpose == Purpose::Read && !screenshot { Purpose::PlainRead } else { purpose };
        let read = || async {
            let session = self.session(&account.name).await?;
            let visit = session.visit(purpose).await?;
            let outcome = look(&session, &visit).await;
            session.end_read(visit, outcome, screenshot).await
        };
        let tell = |failure: &Failure, _| {
            tracing::info!(account = %account.name, code = %failure.problem.code, "a read is tried again");
        };
        read.retry(second_tries()).when(may_pass).notify(tell).await
    }
}

/// Never a challenge, a sign-out or a rate limit: asking again makes each of them worse.
pub(super) fn may_pass(failure: &Failure) -> bool {
    failure.passing || failure.problem.code == Code::SiteError
}
