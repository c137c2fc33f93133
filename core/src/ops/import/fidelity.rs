//! Whether a harness would get all of an asset back from the home.

use super::ledger::FoundItem;
use crate::Result;
use crate::base::fs::{self, MemoryFs, MemoryNode};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::fit::Fit;
use crate::harness::driver::own::Translation;
use crate::harness::driver::routes::Payload;
use crate::home::catalog::{AssetKind, Catalog, SKILL_FILE, Shelf, Stock};
use crate::home::store::Store;

/// Delivers the copy, from its `place` in the home, on a machine that has nothing else.
pub(super) fn shortfall(
    store: &Store,
    seen: FoundItem,
    place: &str,
    copy: &Translation,
) -> Result<Option<String>> {
    let fs = MemoryFs::default();
    let path = store.path(place);
    let file = if seen.kind == AssetKind::Skill { path.join(SKILL_FILE) } else { path };
    fs.insert(file, MemoryNode::File { bytes: copy.text.clone().into_bytes(), mode: fs::PRIVATE_FILE });
    let shelf = Shelf { pack: None, folder: store.root().to_owned(), is_trusted: true, is_scoped: false };
    let payload = Payload { catalog: Catalog::of([Stock::read(&fs, &shelf).into()]), ..Payload::default() };
    let config_dir =
        ConfigDir { fs: &fs, context: store.context, dir: seen.harness.config_dir(store.context)? };
    let driver = seen.harness.driver()?;
    Ok(match driver.assets.ship(&config_dir, &payload, true).fits.pop() {
        Some((_, Fit::Delivered)) => None,
        Some((_, Fit::DeliveredWithout { parts })) => {
            Some(format!("{} would get the copy without {}", driver.facts.title, parts.join(", ")))
        }
        _ => Some(format!("{} would not get the copy", driver.facts.title)),
    })
}
