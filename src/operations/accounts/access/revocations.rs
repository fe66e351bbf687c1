//! Revoked tokens are also noted in the data directory, so that restoring an older database does not
//! bring one back.

use std::{collections::BTreeSet, fs, io, io::Write};

use super::Access;
use crate::runtime::{Result, unusable};

impl Access {
    /// Makes the store and the file each hold every revocation that either knows.
    pub async fn share_revocations(&self) -> Result<()> {
        let path = self.dir.path().join("revoked-tokens");
        let noted = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| unusable(&path, error))?,
        };
        let noted = BTreeSet::from_iter(noted.lines());
        for token in self.store.tokens().await? {
            match (token.revoked_at.is_some(), noted.contains(token.sha256.as_str())) {
                (false, true) => drop(self.store.revoke_token(&token.caller.name).await?),
                (true, false) => {
                    let line = format!("{}\n", token.sha256);
                    let file = fs::File::options().create(true).append(true).open(&path);
                    file.and_then(|mut file| file.write_all(line.as_bytes()))
                        .map_err(|error| unusable(&path, error))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
