//! Where a resource pack's files come from.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek},
    path::{Path, PathBuf},
};

use zip::{ZipArchive, result::ZipError};

/// A Java resource pack: files under `assets/`. Each is read when it is first needed.
pub struct Pack {
    name: String,
    files: Files,
}

enum Files {
    Folder(PathBuf),
    Zip(ZipArchive<Box<dyn Archive>>),
    Memory(BTreeMap<String, Vec<u8>>),
}

trait Archive: Read + Seek + Send {}
impl<T: Read + Seek + Send> Archive for T {}

/// Why a pack cannot be opened. Each variant starts with the pack's name.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    /// The path cannot be read.
    #[error("cannot open the resource pack {0}: {1}")]
    Unreadable(String, io::Error),
    /// It is neither a folder nor a zip archive.
    #[error("the resource pack {0} is not a folder, zip or jar: {1}")]
    NotAnArchive(String, String),
    /// It is something else, such as a server jar or a folder of packs.
    #[error("{0} is not a resource pack: it has no `assets` folder at its top")]
    NoAssets(String),
}

impl Pack {
    /// The largest file that is read, after unpacking.
    pub const MAX_FILE_BYTES: u64 = 16 << 20;

    /// Opens a folder, a zip or a client jar.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PackError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        if path.join("assets").is_dir() {
            return Ok(Self { name, files: Files::Folder(path.into()) });
        }
        if path.is_dir() {
            return Err(PackError::NoAssets(name));
        }
        match open_file(path) {
            Ok(file) => Self::from_archive(name, Box::new(BufReader::new(file))),
            Err(error) => Err(PackError::Unreadable(name, error)),
        }
    }

    /// A zip or jar that is already in memory. Messages call it `name`.
    pub fn from_zip(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, PackError> {
        Self::from_archive(name.into(), Box::new(Cursor::new(bytes)))
    }

    /// A pack of these files, with paths such as `assets/game/blockstates/hull.json`.
    pub fn from_files(
        name: impl Into<String>,
        files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into()));
        Self { name: name.into(), files: Files::Memory(files.collect()) }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn from_archive(name: String, reader: Box<dyn Archive>) -> Result<Self, PackError> {
        let archive = ZipArchive::new(reader)
            .map_err(|error| PackError::NotAnArchive(name.clone(), error.to_string()))?;
        if !archive.file_names_raw().any(|path| path.starts_with(b"assets/")) {
            return Err(PackError::NoAssets(name));
        }
        Ok(Self { name, files: Files::Zip(archive) })
    }

    /// `None` if the pack has no such file.
    pub(crate) fn read(&mut self, path: &str) -> Option<io::Result<Vec<u8>>> {
        Some(match &mut self.files {
            Files::Folder(root) => match open_file(&root.join(path)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
                file => file.and_then(read_bounded),
            },
            Files::Zip(archive) => match archive.by_name(path) {
                Err(ZipError::FileNotFound) => return None,
                file => file.map_err(io::Error::other).and_then(read_bounded),
            },
            Files::Memory(files) => read_bounded(&files.get(path)?[..]),
        })
    }
}

/// Opening a pipe or a device could wait for ever.
fn open_file(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

fn read_bounded(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(Pack::MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > Pack::MAX_FILE_BYTES {
        let limit = Pack::MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!("it is larger than the limit of {limit} MiB")));
    }
    Ok(bytes)
}
