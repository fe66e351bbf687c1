//! The sign-in page, which a person works and we never read.

use url::Url;

use super::{Visit, error::Result, gates, visit::between_documents};
use crate::{
    browser::{DropDown, Gesture},
    domain::Site,
    selectors::Pack,
};

pub fn sign_in_url(pack: &Pack, site: &Site) -> String {
    site.url(&pack.entry("address.sign_in").filled(&[])[0])
}

pub struct SignInPage(Visit);

impl SignInPage {
    /// The site sends someone who is signed in on to the host's pages, or to its challenge.
    pub async fn open(visit: Visit, width: u16, height: u16) -> Result<Self> {
        visit.tab.resize((width.into(), height.into())).await?;
        visit.go(visit.pack.entry("address.sign_in"), &[]).await?;
        Ok(Self(visit))
    }

    pub fn is_open(&self) -> bool {
        self.0.tab.is_open()
    }

    /// The path of the site's page that it shows, if that has been drawn and asks for nothing.
    pub async fn past_the_gates(&self) -> Option<String> {
        gates::shows_no_gate(&self.0).await.ok()?;
        let page = self.0.all(self.0.pack.entry("composer.page")).await.ok()?.pop()?;
        self.0.path().await.ok().filter(|_| !page.text.is_empty())
    }

    /// The requests that have not left it, other than those that no page needs.
    pub fn blocked(&self) -> Vec<String> {
        self.0
            .blocked()
            .into_iter()
            .filter(|blocked| !blocked.is_expected)
            .map(|blocked| blocked.name)
            .collect()
    }

    /// A JPEG, and the origin that shows it, so that the person knows to whom they type.
    pub async fn frame(&self) -> Result<(Vec<u8>, String)> {
        let jpeg = self.0.tab.frame().await?;
        let (address, _) = between_documents(self.0.tab.location().await)?;
        Ok((jpeg, Url::parse(&address).map(|url| url.origin().ascii_serialization()).unwrap_or_default()))
    }

    pub async fn perform(&self, gesture: &Gesture) -> Result<Option<DropDown>> {
        between_documents(self.0.tab.perform(gesture).await)
    }
}
