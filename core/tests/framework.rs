//! What has to hold of the framework that ships.

use std::path::Path;

use mosaic_core::compose::ComposeRequest;
use mosaic_core::context::Context;
use mosaic_core::fs;
use mosaic_core::fs::MemoryFs;
use mosaic_core::harness::Harness;
use mosaic_core::init::InitRequest;
use mosaic_core::lint::LintRequest;
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;
use mosaic_core::unstable::{Digest, EMBEDDED, Source, tokens};

/// Each version of the framework, and the digest of all its files. Add a row; never change one that shipped.
const VERSIONS: [(&str, &str); 2] = [("0.1.0", "4e5f654daf875f45"), ("0.2.0", "c36c6501322c6ee5")];

/// Every harness's contract on a fresh home, and that home's files.
fn fresh_contracts() -> (Vec<String>, MemoryFs) {
    let (fs, context) = (MemoryFs::default(), Context { home: Some("/home".into()), ..Context::default() });
    let store = Store::open(&fs, &context, &|_| {}).unwrap();
    InitRequest::default().run(&store).unwrap();
    let contracts = Harness::ALL.map(|harness| ComposeRequest { harness }.run(&store).unwrap().text);
    drop(store);
    (contracts.into(), fs)
}

/// A launch upgrades only a home whose version is older, so a change without a new one would reach nobody.
#[test]
fn the_version_rises_with_every_change() {
    let files =
        EMBEDDED.iter().map(|file| format!("{} {} {}\n", file.path, file.executable, Digest::of(file.bytes)));
    let digest = format!("{:.16}", Digest::of(files.collect::<String>()));
    let version = Source::builtin().unwrap().descriptor.version.unwrap();
    for (earlier, _) in VERSIONS.iter().filter(|(_, other)| *other != digest) {
        assert!(
            version > semver::Version::parse(earlier).unwrap(),
            "framework/ is no longer that of {earlier} (its digest is {digest}), so raise the version in framework.toml"
        );
    }
    assert_eq!(VERSIONS.last(), Some(&(&*version.to_string(), &*digest)), "add this row to VERSIONS");
}

#[test]
fn every_file_that_a_fresh_contract_cites_exists() {
    let (contracts, fs) = fresh_contracts();
    for contract in contracts {
        let quoted = contract.split('`').skip(1).step_by(2);
        let cited: Vec<_> = quoted.filter(|text| text.ends_with(".md") && !text.contains('*')).collect();
        assert!(cited.contains(&"TOOLS.md") && cited.contains(&"guides/MEMORY.md"), "{cited:?}");
        for path in cited {
            assert_eq!(fs::exists(&fs, &Path::new("/home").join(path)), Ok(true), "{path}");
        }
    }
}

#[test]
fn the_token_estimate_is_within_15_percent_of_a_real_tokenizer() {
    let tokenizer = tiktoken_rs::o200k_base().unwrap();
    let (mut texts, _) = fresh_contracts();
    let shipped = EMBEDDED.iter().filter(|file| file.path.ends_with(".md") && file.bytes.len() > 1000);
    texts.extend(shipped.map(|file| String::from_utf8_lossy(file.bytes).into_owned()));
    // Tables, commands and paths are what the framework's prose has little of.
    let manual = [
        include_str!("../../docs/layers.md"),
        include_str!("../../docs/install.md"),
        include_str!("../../docs/guard.md"),
        include_str!("../../docs/harnesses.md"),
    ];
    texts.extend(manual.map(str::to_owned));
    assert!(texts.len() > 20);
    for text in texts {
        let (estimate, real) = (tokens::estimate(&text), tokenizer.encode_ordinary(&text).len());
        assert!(estimate.abs_diff(real) * 100 <= real * 15, "{estimate} for {real} tokens: {text:.80}");
    }
}

#[test]
fn every_built_in_pack_passes_lint_and_says_what_its_example_says() {
    let fs = MemoryFs::default();
    let context = Context { home: Some("/home".into()), ..Context::default() };
    let store = Store::open(&fs, &context, &|_| {}).unwrap();
    let of_packs = || EMBEDDED.iter().filter(|file| file.path.starts_with("packs/"));
    for file in of_packs() {
        fs.insert(format!("/{}", file.path), fs::MemoryNode::File { bytes: file.bytes.into(), mode: 0o644 });
        let example = format!("examples/{}", file.path.splitn(3, '/').last().unwrap());
        if let Some(example) = EMBEDDED.iter().find(|other| other.path == example) {
            assert!(example.bytes.ends_with(file.bytes), "{} differs from {}", file.path, example.path);
        }
    }
    let folders: Vec<_> = of_packs().filter_map(|file| file.path.strip_suffix("/pack.toml")).collect();
    assert!(folders.contains(&"packs/human-merges"));
    for folder in folders {
        let report =
            LintRequest { dir: format!("/{folder}").into(), ..LintRequest::default() }.run(&store).unwrap();
        assert!(report.passed && report.files > 1, "{:#?}", report.findings);
    }
}
