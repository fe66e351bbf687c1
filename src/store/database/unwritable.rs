//! A SQLite database that we may read but not write.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use sqlx::{ConnectOptions, Connection, query, sqlite::SqliteConnectOptions};

use crate::store::{Result, Store, StoreError, database::connect::file_url};

impl Store {
    /// The file that [`Store::open`] would use. PostgreSQL has none.
    pub fn sqlite_file(url: Option<&str>, file: &Path) -> Result<Option<PathBuf>> {
        Ok(match url.map(str::trim) {
            None => Some(file.to_owned()),
            Some(url) if url.starts_with("sqlite:") => {
                std::path::absolute(url.parse::<SqliteConnectOptions>()?.get_filename()).ok()
            }
            Some(_) => None,
        })
    }

    /// Copies one state of `file` into the empty `folder`, with what its log holds, and returns the copy's address.
    pub async fn copy_unwritable(file: &Path, folder: &Path) -> Result<String> {
        let failed = |error| StoreError::Uncopied(file.to_owned(), folder.to_owned(), error);
        let file = &file.canonicalize().map_err(failed)?;
        // A service may be at work on it by another way. Then its log and that log's index exist, and SQLite
        // can join in. Without them, it would try to make them.
        let locked = folder.join("locked.db");
        if ["-wal", "-shm"].iter().all(|end| beside(file, end).exists())
            && vacuum(file, &locked).await.is_ok()
        {
            return file_url(&locked);
        }
        let plain = folder.join("plain.db");
        copy_at_rest(file, &plain).map_err(failed)?;
        file_url(&plain)
    }
}

async fn vacuum(file: &Path, copy: &Path) -> sqlx::Result<()> {
    let mut source = SqliteConnectOptions::new().filename(file).read_only(true).connect().await?;
    let copied = query("VACUUM INTO $1").bind(copy.to_string_lossy().as_ref()).execute(&mut source).await;
    source.close().await?;
    copied.map(drop)
}

fn copy_at_rest(file: &Path, copy: &Path) -> io::Result<()> {
    const ENDS: [&str; 3] = ["", "-wal", "-journal"];
    let stamps = || {
        ENDS.map(|end| fs::metadata(beside(file, end)).ok().map(|facts| (facts.len(), facts.modified().ok())))
    };
    let before = stamps();
    for (end, _) in ENDS.iter().zip(before).filter(|(_, stamp)| stamp.is_some()) {
        // `fs::copy` would make the copy read-only too.
        io::copy(&mut File::open(beside(file, end))?, &mut File::create(beside(copy, end))?)?;
    }
    if stamps() == before { Ok(()) } else { Err(io::Error::other("it changed meanwhile; try again")) }
}

fn beside(file: &Path, end: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(end);
    name.into()
}
