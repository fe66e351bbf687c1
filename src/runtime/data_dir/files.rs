//! Reading a file that may have no end, replacing one at a stroke, and telling whether a folder takes new ones.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

/// A file for `parse`, `apply` or `doctor --against`.
pub const LARGEST_INPUT_MIB: u64 = 16;
/// Settings, and a text that is piped in.
pub const LARGEST_TEXT_MIB: u64 = 1;
/// About twice what one write's screenshots and rows take.
const ROOM: u64 = 1 << 20;

pub fn read(file: &Path, mib: u64) -> io::Result<Vec<u8>> {
    read_from(File::open(file)?, mib)
}

pub fn read_text(source: impl Read) -> io::Result<String> {
    String::from_utf8(read_from(source, LARGEST_TEXT_MIB)?)
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8 text"))
}

/// A pipe or a device has no size to ask for, so this stops at the first byte too many.
fn read_from(source: impl Read, mib: u64) -> io::Result<Vec<u8>> {
    let (mut bytes, mut source) = (Vec::new(), source.take((mib << 20) + 1));
    source.read_to_end(&mut bytes)?;
    if source.limit() == 0 {
        let why = format!("it is larger than the limit of {mib} MiB");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, why));
    }
    Ok(bytes)
}

/// Whoever reads the file meanwhile gets all of the old text, or all of the new.
pub fn replace(file: &Path, text: &str) -> io::Result<()> {
    let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    new.write_all(text.as_bytes())?;
    new.persist(file).map(drop).map_err(|error| error.error)
}

/// Fails on a folder that is read-only, or whose disk is full. It leaves nothing behind.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    // Root could write all the same, and should not.
    if fs::metadata(folder)?.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // Some network file systems report no size at all.
    let is_full =
        |disk: rustix::fs::StatVfs| disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < ROOM;
    if rustix::fs::statvfs(folder).is_ok_and(is_full) {
        return Err(io::ErrorKind::StorageFull.into());
    }
    tempfile::tempfile_in(folder)?.write_all(&[1; 8192])
}
