//! What a disk may hold after a power cut.
//!
//! - A file's content is durable once the file is flushed. Until then it may be whole, empty, cut short or garbled.
//! - A change to a name is durable once its folder is flushed; for a rename, the folder that it moves into.
//! - Until then it may be kept or lost, whatever happens to other changes, even to the making of its own
//!   folder. The only order is between changes to one name, and a rename is never half done.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::rc::Rc;

use fastrand::Rng;
use mosaic_core::fs::{MemoryFs, MemoryNode, PUBLIC_DIR};

type Inode = usize;
const ROOT: Inode = 0;

/// A name in a folder.
type Slot = (Inode, Rc<str>);
type Names = BTreeMap<Slot, Inode>;

#[derive(Clone)]
struct NameChange {
    from: Option<Slot>,
    to: Option<(Slot, Inode)>,
    /// The unflushed changes to the same names that came before, by their serial numbers.
    after: Vec<usize>,
}

impl NameChange {
    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.to.iter().map(|(slot, _)| slot).chain(&self.from)
    }

    fn apply(&self, names: &mut Names) {
        if let Some(slot) = &self.from {
            names.remove(slot);
        }
        names.extend(self.to.clone());
    }
}

/// Mosaic never writes to a file twice, so an inode is its content.
#[derive(Clone)]
struct Content {
    node: Rc<MemoryNode>,
    hash: u64,
}

impl Content {
    fn new(node: MemoryNode) -> Self {
        let hash = match &node {
            MemoryNode::File { bytes, mode } => hash_of((bytes, mode)),
            other => hash_of(format!("{other:?}")),
        };
        Self { node: Rc::new(node), hash }
    }

    fn torn(&self, rng: &mut Rng) -> Self {
        let MemoryNode::File { mut bytes, mode } = (*self.node).clone() else { return self.clone() };
        let middle = bytes.len() / 2;
        match rng.u8(..3) {
            0 => bytes.clear(),
            1 => bytes.truncate(middle),
            _ => bytes[middle..].fill(0),
        }
        Self::new(MemoryNode::File { bytes, mode })
    }
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// One state that the disk may be found in.
pub struct Image(Vec<(String, Content)>);

impl Image {
    pub fn mount(&self) -> MemoryFs {
        let fs = MemoryFs::default();
        for (path, content) in &self.0 {
            fs.insert(path, (*content.node).clone());
        }
        fs
    }

    /// A hash that is the same for images that differ only in ignored paths.
    pub fn fingerprint(&self, is_ignored: impl Fn(&str) -> bool) -> u64 {
        let counted = self.0.iter().filter(|(path, _)| !is_ignored(path));
        counted.fold(0, |sum, (path, content)| hash_of((sum, path, content.hash)))
    }
}

#[derive(Clone)]
pub struct Disk {
    inodes: Vec<Content>,
    /// The names as running processes see them.
    names: Names,
    durable_names: Names,
    unflushed_names: BTreeMap<usize, NameChange>,
    unflushed_files: BTreeSet<Inode>,
    serial: usize,
}

/// These methods take paths with no links in them.
impl Disk {
    /// A disk on which all of `fs` is durable.
    pub fn holding(fs: &MemoryFs) -> Self {
        let mut disk = Self {
            inodes: vec![Content::new(MemoryNode::Dir { mode: PUBLIC_DIR })],
            names: Names::new(),
            durable_names: Names::new(),
            unflushed_names: BTreeMap::new(),
            unflushed_files: BTreeSet::new(),
            serial: 0,
        };
        for (path, node) in fs.nodes().into_iter().skip(1) {
            disk.names.insert(disk.slot(&path), disk.inodes.len());
            disk.inodes.push(Content::new(node));
        }
        disk.durable_names = disk.names.clone();
        disk
    }

    fn inode(&self, path: &Path) -> Inode {
        if path.parent().is_some() { self.names[&self.slot(path)] } else { ROOT }
    }

    fn slot(&self, path: &Path) -> Slot {
        (self.inode(path.parent().unwrap()), path.file_name().unwrap().to_str().unwrap().into())
    }

    fn change(&mut self, from: Option<Slot>, to: Option<(Slot, Inode)>) {
        let mut change = NameChange { from, to, after: Vec::new() };
        let shares_a_name = |earlier: &NameChange| earlier.slots().any(|a| change.slots().any(|b| a == b));
        let earlier = self.unflushed_names.iter().filter(|(_, earlier)| shares_a_name(earlier));
        change.after = earlier.map(|(serial, _)| *serial).collect();
        change.apply(&mut self.names);
        self.serial += 1;
        self.unflushed_names.insert(self.serial, change);
    }

    pub fn create(&mut self, path: &Path, node: MemoryNode) {
        let inode = self.inodes.len();
        self.inodes.push(Content::new(node));
        self.unflushed_files.insert(inode);
        self.change(None, Some((self.slot(path), inode)));
    }

    pub fn rename(&mut self, from: &Path, to: &Path) {
        self.change(Some(self.slot(from)), Some((self.slot(to), self.inode(from))));
    }

    pub fn remove(&mut self, path: &Path) {
        self.change(Some(self.slot(path)), None);
    }

    pub fn flush(&mut self, path: &Path) {
        let inode = self.inode(path);
        self.unflushed_files.remove(&inode);
        for serial in self.with_earlier(|_, change| change.slots().next().unwrap().0 == inode) {
            self.unflushed_names.remove(&serial).unwrap().apply(&mut self.durable_names);
        }
    }

    /// The unflushed changes that are chosen, and those that cannot be lost if these are kept.
    fn with_earlier(&self, mut is_chosen: impl FnMut(usize, &NameChange) -> bool) -> BTreeSet<usize> {
        let mut kept = BTreeSet::new();
        for (&serial, change) in self.unflushed_names.iter().rev() {
            if is_chosen(serial, change) || kept.contains(&serial) {
                kept.insert(serial);
                kept.extend(change.after.iter().filter(|earlier| self.unflushed_names.contains_key(earlier)));
            }
        }
        kept
    }

    /// Every unflushed change but one, and those that cannot be kept without it.
    fn all_but(&self, lost: usize) -> BTreeSet<usize> {
        let mut lost = BTreeSet::from([lost]);
        for (&serial, change) in &self.unflushed_names {
            if change.after.iter().any(|earlier| lost.contains(earlier)) {
                lost.insert(serial);
            }
        }
        self.unflushed_names.keys().copied().filter(|serial| !lost.contains(serial)).collect()
    }

    fn image(&self, kept: &BTreeSet<usize>, mut unflushed: impl FnMut(&Content) -> Content) -> Image {
        let mut names = self.durable_names.clone();
        for serial in kept {
            self.unflushed_names[serial].apply(&mut names);
        }
        let mut nodes = Vec::new();
        let mut folders = vec![(String::new(), ROOT)];
        while let Some((folder, parent)) = folders.pop() {
            for ((_, name), inode) in names.range((parent, Rc::from(""))..(parent + 1, Rc::from(""))) {
                let path = [&folder, "/", name].concat();
                let content = &self.inodes[*inode];
                if matches!(*content.node, MemoryNode::Dir { .. }) {
                    folders.push((path.clone(), *inode));
                }
                let is_unflushed = self.unflushed_files.contains(inode);
                nodes.push((path, if is_unflushed { unflushed(content) } else { content.clone() }));
            }
        }
        Image(nodes)
    }

    /// What the next process sees if only this one dies.
    pub fn after_kill(&self) -> Image {
        self.image(&self.with_earlier(|_, _| true), Content::clone)
    }

    /// Returns up to four images: one loses all that is unflushed, one keeps every name with its file torn,
    /// one keeps only the newest change, and one is a random mix.
    pub fn after_power_cut(&self, rng: &mut Rng) -> Vec<Image> {
        let mut images = vec![self.image(&BTreeSet::new(), |file| file.torn(rng))];
        if !self.unflushed_names.is_empty() || !self.unflushed_files.is_empty() {
            images.push(self.image(&self.with_earlier(|_, _| true), |file| file.torn(rng)));
            images.push(self.image(&self.with_earlier(|serial, _| serial == self.serial), Content::clone));
            let mix = self.with_earlier(|_, _| rng.bool());
            images.push(self.image(&mix, |file| if rng.bool() { file.torn(rng) } else { file.clone() }));
        }
        images
    }

    /// For each unflushed change, the image that has lost only that.
    pub fn after_each_single_loss(&self) -> impl Iterator<Item = Image> {
        self.unflushed_names.keys().map(|&serial| self.image(&self.all_but(serial), Content::clone))
    }
}
