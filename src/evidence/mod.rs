//! Screenshots on disk, each named by its SHA-256.

mod difference;

use std::{
    fs::{self, File},
    io::{self, Cursor, Write},
    path::PathBuf,
    time::SystemTime,
};

use image::{ImageFormat, ImageReader};
use sha2::{Digest, Sha256};

pub use difference::{Difference, Region};

const THUMBNAIL_WIDTH: u32 = 480;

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

/// A screenshot's file.
pub struct PictureFile {
    pub sha256: String,
    pub bytes: u64,
    /// When the same picture was last taken.
    pub written: SystemTime,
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
        blocking(save).await
    }

    /// The picture, if it is still the one that was saved.
    pub async fn load(&self, sha256: &str) -> Result<Vec<u8>, EvidenceError> {
        match tokio::fs::read(self.path(sha256)).await {
            Ok(png) => Self::checked(png, sha256),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(EvidenceError::Missing),
            Err(error) => Err(error.into()),
        }
    }

    pub fn checked(png: Vec<u8>, sha256: &str) -> Result<Vec<u8>, EvidenceError> {
        if hash(&png) == sha256 { Ok(png) } else { Err(EvidenceError::Altered) }
    }

    /// A small JPEG, made anew each time so that no copy outlives the picture.
    pub async fn thumbnail(png: Vec<u8>) -> Result<Vec<u8>, EvidenceError> {
        blocking(move || {
            let small =
                image::load_from_memory(&png)?.thumbnail(THUMBNAIL_WIDTH, THUMBNAIL_WIDTH).into_rgb8();
            let mut jpeg = Cursor::new(Vec::new());
            small.write_to(&mut jpeg, ImageFormat::Jpeg)?;
            Ok(jpeg.into_inner())
        })
        .await
    }

    pub async fn difference(before: Vec<u8>, after: Vec<u8>) -> Result<Difference, EvidenceError> {
        let decode = |png: &[u8]| image::load_from_memory(png).map(image::DynamicImage::into_rgb8);
        blocking(move || Ok(Difference::between(&decode(&before)?, &decode(&after)?))).await
    }

    /// Oldest first.
    pub async fn all(&self) -> Result<Vec<PictureFile>, EvidenceError> {
        let folder = self.folder.clone();
        blocking(move || {
            fs::create_dir_all(&folder)?;
            let file = |entry: io::Result<fs::DirEntry>| {
                let entry = entry.ok()?;
                let sha256 = entry.file_name().to_str()?.strip_suffix(".png")?.to_owned();
                let facts =
                    entry.metadata().ok().filter(|_| sha256.len() == 64 && hex::decode(&sha256).is_ok())?;
                Some(PictureFile { sha256, bytes: facts.len(), written: facts.modified().ok()? })
            };
            let mut all: Vec<_> = fs::read_dir(folder)?.filter_map(file).collect();
            all.sort_by_key(|file| file.written);
            Ok(all)
        })
        .await
    }

    /// Deletes the file, unless the same picture has been taken again since it was listed.
    pub fn remove(&self, file: &PictureFile) -> Result<(), EvidenceError> {
        let path = self.path(&file.sha256);
        if fs::metadata(&path).and_then(|facts| facts.modified()).is_ok_and(|written| written == file.written)
        {
            fs::remove_file(path)?;
        }
        Ok(())
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, EvidenceError> + Send + 'static,
) -> Result<T, EvidenceError> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::from)?
}

fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
