//! An uploaded sheet, as changes to an account's listings.

use super::{Reader, Reads};
use crate::{
    domain::{Code, Locale},
    operations::import::{change_sheet::SheetChanges, workbook},
    runtime::{Failure, Result},
};

impl Reads {
    /// `bytes` are a CSV, `.xlsx` or `.ods` file. One that cannot be read costs no page load.
    pub async fn sheet(
        &self,
        reader: &Reader,
        bytes: Vec<u8>,
        locale: Option<Locale>,
    ) -> Result<SheetChanges> {
        let pack = self.pack.of(&reader.account.name);
        let read =
            tokio::task::spawn_blocking(move || workbook::change_sheet(&pack, &bytes, locale.as_ref()));
        let sheet =
            read.await.map_err(|_| Failure::new(Code::InvalidRequest, "the file could not be read"))??;
        Ok(sheet.changes(&self.listings(reader, false).await?.value.listings))
    }
}
