//! Reading the user's files and writing our own.

use crate::platform;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// The largest config, settings or secret file that is read.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;

/// Opens a regular file. A named pipe or a device, which could block for ever, is an error.
pub(crate) fn open(path: &Path) -> io::Result<(File, u64)> {
    let file = platform::never_blocking().read(true).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata.len()))
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (file, length) = open(path)?;
    if length > MAX_FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes UTF-8, or what a byte order mark announces. `Err` holds the text with a replacement
/// character at each fault.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        Err(text.into_owned())
    } else {
        Ok(text.into_owned())
    }
}

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    decode(&read(path)?).map_err(|_| io::Error::other("it is not UTF-8 text"))
}

/// Runs `create`, and once more after making `path`'s folder if that was missing.
pub(crate) fn in_private_folder<T>(
    path: &Path,
    create: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    match (create(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            platform::create_private_folder(folder)?;
            create()
        }
        (result, _) => result,
    }
}

/// Replaces a file that only its owner may read, so that readers see all of it or none.
pub(crate) fn replace_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = in_private_folder(path, || tempfile::NamedTempFile::new_in(folder))?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}

/// Opens or makes a file that only its owner may read, to read and write it.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    in_private_folder(path, || {
        platform::private_file()
            .read(true)
            .write(true)
            .create(true)
            .open(path)
    })
}

pub(crate) fn append_private(path: &Path) -> io::Result<File> {
    in_private_folder(path, || {
        platform::private_file()
            .append(true)
            .create(true)
            .open(path)
    })
}

/// Waits for the exclusive lock on `path`, which lasts until the file is dropped.
pub(crate) fn lock(path: &Path) -> io::Result<File> {
    let file = open_private(path)?;
    file.lock()?;
    Ok(file)
}
