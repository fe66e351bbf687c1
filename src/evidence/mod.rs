//! Screenshots on disk, each named by its SHA-256.

use std::{
    fs::{self, File},
    io::{self, Cursor, Write},
    path::PathBuf,
};

use image::{ImageFormat, ImageReader};
use sha2::{Digest, Sha256};

#[derive(Debug, thiserror::Error)]
pub enum EvidenceError {
    #[error("the screenshot is missing")]
    Missing,
    #[error("the screenshot was altered")]
    Altered,
    #[error("Chrome's screenshot is no picture: {0}")]
    NoPicture(#[from] image::ImageError),
    #[error("the screenshots folder failed: {0}")]
    Disk(#[from] io::Error),
}

#[derive(Clone)]
pub struct Evidence {
    folder: PathBuf,
}

impl Evidence {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// `sha256` must be one that `save` returned.
    pub fn path(&self, sha256: &str) -> PathBuf {
        self.folder.join(format!("{sha256}.png"))
    }

    /// Puts a PNG on disk, whole or not at all, and returns its hash.
    pub async fn save(&self, png: Vec<u8>) -> Result<String, EvidenceError> {
        let evidence = self.clone();
        let save = move || {
            ImageReader::with_format(Cursor::new(&png), ImageFormat::Png).into_dimensions()?;
            let sha256 = hash(&png);
            fs::create_dir_all(&evidence.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&evidence.folder)?;
            file.write_all(&png)?;
            file.persist(evidence.path(&sha256)).map_err(io::Error::from)?.sync_all()?;
            File::open(&evidence.folder)?.sync_all()?;
            Ok(sha256)
        };
        tokio::task::spawn_blocking(save).await.map_err(io::Error::from)?
    }

    /// The picture, if it is still the one that was saved.
    pub async fn load(&self, sha256: &str) -> Result<Vec<u8>, EvidenceError> {
        match tokio::fs::read(self.path(sha256)).await {
            Ok(png) if hash(&png) == sha256 => Ok(png),
            Ok(_) => Err(EvidenceError::Altered),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(EvidenceError::Missing),
            Err(error) => Err(error.into()),
        }
    }
}

fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
