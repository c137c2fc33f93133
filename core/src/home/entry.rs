//! What can stand at a path, with its content ([`Entry`]) and without ([`State`]).

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;

/// A regular file. Clones share the bytes, and the digest is worked out at most once.
#[derive(Debug, Clone)]
pub struct File {
    content: Rc<(Cow<'static, [u8]>, OnceCell<Digest>)>,
    pub mode: u32,
}

impl File {
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>, mode: u32) -> Self {
        Self { content: Rc::new((bytes.into(), OnceCell::new())), mode }
    }

    pub(crate) fn knowing_digest(self, digest: Digest) -> Self {
        self.content.1.get_or_init(|| digest);
        self
    }

    pub fn bytes(&self) -> &[u8] {
        &self.content.0
    }

    pub fn digest(&self) -> Digest {
        *self.content.1.get_or_init(|| Digest::of(self.bytes()))
    }

    pub fn with_mode(&self, mode: u32) -> Self {
        Self { mode, ..self.clone() }
    }

    pub fn is_executable(&self) -> bool {
        fs::is_executable(self.mode)
    }
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.mode == other.mode && self.bytes() == other.bytes()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    Absent,
    File(File),
    Dir { mode: u32 },
    Symlink { target: PathBuf },
}

impl Entry {
    /// Does not follow a link. A pipe, socket or device cannot be saved or restored, so it is an error.
    pub fn read(fs: &dyn Fs, path: &Path) -> Result<Self> {
        Self::read_known(fs, path, fs::kind_of(fs, path)?)
    }

    /// Does what [`Entry::read`] does, where a listing has already told the kind.
    pub fn read_known(fs: &dyn Fs, path: &Path, kind: Option<Kind>) -> Result<Self> {
        Ok(match kind {
            None => Self::Absent,
            Some(Kind::File) => {
                let contents = fs.read(path, limits::FILE_BYTES)?;
                Self::File(File::new(contents.bytes, contents.mode))
            }
            Some(Kind::Dir) => fs.stat(path)?.map_or(Self::Absent, |stat| Self::Dir { mode: stat.mode }),
            Some(Kind::Symlink) => Self::Symlink { target: fs.read_link(path)? },
            Some(Kind::Special) => return Err(fs::not_a_file(path, Kind::Special)),
        })
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn file(&self) -> Option<&File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        self.file().map(File::bytes)
    }

    /// Gives the file that holds `bytes` in this one's place. It keeps this one's mode, or else gets `new_mode`.
    pub(crate) fn rewritten(&self, bytes: Vec<u8>, new_mode: u32) -> Self {
        Self::File(File::new(bytes, self.file().map_or(new_mode, |file| file.mode)))
    }

    pub fn state(&self) -> State {
        match self {
            Self::Absent => State::Absent,
            Self::File(file) => State::File { digest: file.digest(), mode: file.mode },
            Self::Dir { mode } => State::Dir { mode: *mode },
            Self::Symlink { target } => State::Link { target: target.clone() },
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Absent,
    File { digest: Digest, mode: u32 },
    Dir { mode: u32 },
    Link { target: PathBuf },
}

impl State {
    /// Compares two states, ignoring the permission bits that a copy or a `chmod -R` changes without meaning anything.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { digest: a, mode: a_mode }, Self::File { digest: b, mode: b_mode }) => {
                a == b && fs::is_executable(*a_mode) == fs::is_executable(*b_mode)
            }
            (Self::Dir { .. }, Self::Dir { .. }) => true,
            _ => self == other,
        }
    }

    pub fn is_dir(&self) -> bool {
        matches!(self, Self::Dir { .. })
    }

    /// Whether this is a file or a link, which one rename can put in place.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Self::File { .. } | Self::Link { .. })
    }
}
