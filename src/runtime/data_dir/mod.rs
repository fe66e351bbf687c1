//! The data directory. Access to it is full control, so only its user has any.

pub mod address;
pub mod files;
pub mod fingerprints;
pub mod live_pack;

use std::{
    fmt::Display,
    fs::{self, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use super::{Failure, Result, Settings};
use crate::{
    domain::{AccountName, Code},
    selectors::{MendFile, Pack},
};

const STICKY: u32 = 0o1000;

#[derive(Debug, Clone)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// `chosen`, or else the user's usual place. Nothing is created yet.
    pub fn at(chosen: Option<&Path>) -> Result<Self> {
        let usual = || Some(dirs::data_dir()?.join("airbnb-gateway"));
        let path = chosen.map(Path::to_owned).or_else(usual);
        let path =
            path.ok_or_else(|| Failure::new(Code::Internal, "there is no home directory; give --data-dir"))?;
        std::path::absolute(&path).map(Self).map_err(|error| unusable(&path, error))
    }

    /// Creates the directory if need be, and closes it to other users.
    pub fn make_private(self) -> Result<Self> {
        let close = || {
            fs::create_dir_all(&self.0)?;
            if fs::metadata(&self.0)?.permissions().mode() & STICKY != 0 {
                return Err(io::Error::other("this directory is shared; choose one of its own for the data"));
            }
            fs::set_permissions(&self.0, Permissions::from_mode(0o700))
        };
        close().map_err(|error| unusable(&self.0, error))?;
        Ok(self)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn settings(&self) -> Result<Settings> {
        let file = self.0.join("config.toml");
        match File::open(&file).and_then(files::read_text) {
            Ok(text) => toml::from_str(&text).map_err(|error| {
                // The error itself would quote the line, which may hold a secret.
                let above = &text[..error.span().map_or(0, |span| span.start)];
                let is_misplaced = error.message().starts_with("unknown field")
                    && above.lines().any(|line| line.trim_start().starts_with('['));
                let hint =
                    if is_misplaced { "; a general setting goes above the first [section]" } else { "" };
                unusable(
                    &file,
                    format!("line {}: {}{hint}", above.matches('\n').count() + 1, error.message()),
                )
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Settings::default()),
            Err(error) => Err(unusable(&file, error)),
        }
    }

    pub fn pack(&self) -> Result<Pack> {
        Ok(Pack::with_overrides(&self.overrides())?)
    }

    /// With the account's own mends.
    pub fn pack_of(&self, account: &AccountName) -> Result<Pack> {
        let own = Vec::from_iter(self.mend_files(account)?.into_iter().map(|file| file.path));
        Ok(self.pack()?.with_files(&own)?)
    }

    pub fn mend_files(&self, account: &AccountName) -> Result<Vec<MendFile>> {
        Ok(MendFile::all_of(&self.overrides(), account.as_str())?)
    }

    /// For an account that is removed.
    pub fn delete_mends(&self, account: &AccountName) -> Result<()> {
        let delete =
            |file: MendFile| fs::remove_file(&file.path).map_err(|error| unusable(&file.path, error));
        self.mend_files(account)?.into_iter().try_for_each(delete)
    }

    pub fn overrides(&self) -> PathBuf {
        self.0.join("selectors")
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("gateway.db")
    }

    pub fn screenshots(&self) -> PathBuf {
        self.0.join("screenshots")
    }

    pub fn profile(&self, account: &AccountName) -> PathBuf {
        self.profiles().join(account.as_str())
    }

    pub fn profiles(&self) -> PathBuf {
        self.0.join("profiles")
    }

    /// A second service would take the first one's presses for those of a crash.
    pub fn lock_for_serving(&self) -> Result<File> {
        let path = self.0.join("serve.lock");
        let file = File::create(&path).map_err(|error| unusable(&path, error))?;
        file.try_lock()
            .map_err(|_| unusable(&self.0, "another gateway is already serving this directory"))?;
        Ok(file)
    }
}

pub fn unusable(path: &Path, why: impl Display) -> Failure {
    Failure::new(Code::Internal, format!("{}: {why}", path.display()))
}

/// Two data directories can name one database, and each service would take the other's presses
/// for those of a crash.
pub fn lock_database(database: &Path) -> Result<File> {
    let file =
        File::create(database.with_added_extension("lock")).map_err(|error| unusable(database, error))?;
    file.try_lock().map_err(|_| unusable(database, "another gateway is already serving this database"))?;
    Ok(file)
}
