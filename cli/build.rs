//! Embeds the preview page where `MOSAIC_PREVIEW_PAGE` names it, so that only that build needs the WASM tools.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=MOSAIC_PREVIEW_PAGE");
    let page = match env::var("MOSAIC_PREVIEW_PAGE") {
        Ok(path) if !path.is_empty() => format!("Some(include_str!({path:?}))"),
        _ => "None".to_owned(),
    };
    fs::write(Path::new(&env::var("OUT_DIR").map_err(io::Error::other)?).join("preview_page.rs"), page)
}
