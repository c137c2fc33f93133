//! Feeds the guard's own parsers (shell, options, git configuration and patches) any text. Beyond
//! not panicking, nothing that follows a denied line may hide it.
#![no_main]
#![allow(clippy::disallowed_types, reason = "the macro opens a file for its debug output")]

use libfuzzer_sys::fuzz_target;
use mosaic_core::context::Context;
use mosaic_core::fs::{MemoryFs, MemoryNode, PUBLIC_FILE};
use mosaic_core::guard::{GuardExplainRequest, Verdict};
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;

fuzz_target!(|text: &str| {
    // What follows a form feed is the repository's configuration.
    let (command, config) = text.split_once('\x0c').unwrap_or((text, ""));
    let fs = MemoryFs::default();
    for (path, text) in [("/p/.git/HEAD", "ref: refs/heads/main"), ("/p/.git/config", config)] {
        fs.insert(path, MemoryNode::File { bytes: text.into(), mode: PUBLIC_FILE });
    }
    let context =
        Context { env: [("HOME".into(), "/h".into())].into(), cwd: "/p".into(), ..Context::default() };
    let store = Store::open(&fs, &context, &|_| {}).unwrap();
    let request = GuardExplainRequest { command: format!("git commit -n\n{command}"), cwd: None };
    assert_eq!(request.run(&store).unwrap().verdict, Verdict::Deny);
});
