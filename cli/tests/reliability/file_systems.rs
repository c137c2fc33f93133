//! The simulated tests and the WASM module stand on `MemoryFs`, so it has to behave as a disk does.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use mosaic_core::fs::{self, DiskFs, Fs, Kind, MemoryFs, MemoryNode};
use tempfile::TempDir;

use crate::machine::tree;

fn relative(rng: &mut Rng) -> PathBuf {
    (0..[1, 1, 1, 2, 2, 3][rng.usize(..6)]).map(|_| ["a", "b", "c"][rng.usize(..3)]).collect()
}

/// Does the operation that `seed` picks, and says what it gave. Of a failure, callers go by the code alone.
fn operate(fs: &dyn Fs, root: &Path, seed: u64) -> (String, Result<String, mosaic_core::Code>) {
    let mut rng = Rng::with_seed(seed);
    let (path, other) = (root.join(relative(&mut rng)), relative(&mut rng));
    let (bytes, mode) = (vec![b'x'; rng.usize(..4)], [0o644, 0o755, 0o400][rng.usize(..3)]);
    let done = |()| String::new();
    let (name, outcome) = match rng.u8(..15) {
        0 => ("create_file", fs.create_file(&path, &bytes, mode).map(done)),
        1 | 2 => ("create_dir", fs.create_dir(&path, [0o700, 0o755, 0o755, 0o555][rng.usize(..4)]).map(done)),
        3 => ("create_link", fs.create_link(&path, &other).map(done)),
        4 | 5 => ("rename", fs.rename(&path, &root.join(&other)).map(done)),
        6 => ("remove_file", fs.remove_file(&path).map(done)),
        7 => ("remove_dir", fs.remove_dir(&path).map(done)),
        8 => ("read", fs::read_if_present(fs, &path, 2).map(|file| format!("{file:?}"))),
        9 => ("read_link", fs.read_link(&path).map(|target| format!("{target:?}"))),
        10 => ("list", fs::list_if_present(fs, &path).map(|names| format!("{names:?}"))),
        11 => ("flush", fs.flush(std::slice::from_ref(&path)).map(done)),
        12 => ("create_dirs", fs::create_dirs(fs, &path, 0o700).map(|made| format!("{made:?}"))),
        13 => ("remove_all", fs::remove_all(fs, &path).map(done)),
        _ => {
            let facts =
                |stat: fs::Stat| (stat.kind, stat.mode, (stat.kind == Kind::File).then_some(stat.len));
            ("stat", fs.stat(&path).map(|stat| format!("{:?}", stat.map(facts))))
        }
    };
    (format!("{name} {path:?} {other:?}"), outcome.map_err(|error| error.code))
}

#[test]
fn memory_and_disk_agree_on_random_operations() {
    let mut successes = 0;
    for seed in 0..200 {
        let scratch = TempDir::new().unwrap();
        let (root, memory) = (scratch.path(), MemoryFs::default());
        memory.insert(root, MemoryNode::Dir { mode: 0o700 });
        let mut rng = Rng::with_seed(seed);
        for _ in 0..60 {
            let (step, before) = (rng.u64(..), tree(&memory, root));
            let on_disk = operate(&DiskFs, root, step);
            assert_eq!(operate(&memory, root, step), on_disk, "seed {seed}, in {before:?}");
            assert_eq!(tree(&memory, root), tree(&DiskFs, root), "seed {seed}, after {on_disk:?}");
            successes += usize::from(on_disk.1.is_ok());
        }
    }
    assert!(successes > 4000, "{successes}");
}
