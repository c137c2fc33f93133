//! Feeds the guard's own parsers (shell, options, patches, policy, and git's configuration and refs) any text.
//! Beyond not panicking, nothing that follows a denied line may hide it.
#![no_main]
#![allow(clippy::disallowed_types, reason = "the macro opens a file for its debug output")]

use libfuzzer_sys::fuzz_target;
use mosaic_core::context::Context;
use mosaic_core::fs::{MemoryFs, MemoryNode, PUBLIC_FILE};
use mosaic_core::guard::{GuardExplainRequest, Verdict};
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;

fuzz_target!(|text: &str| {
    // Form feeds part the command from the repository's configuration, its policy and its table of refs.
    let mut parts = text.splitn(4, '\x0c');
    let [command, config, policy, table] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let table = format!("REFT\x01{:19}r{table}", "");
    let fs = MemoryFs::default();
    for (path, text) in [
        ("/p/.git/HEAD", "ref: refs/heads/main"),
        ("/p/.git/config", config),
        ("/p/.mosaic/policy.toml", policy),
        ("/p/.git/reftable/tables.list", "a.ref"),
        ("/p/.git/reftable/a.ref", &table),
    ] {
        fs.insert(path, MemoryNode::File { bytes: text.into(), mode: PUBLIC_FILE });
    }
    let context =
        Context { env: [("HOME".into(), "/h".into())].into(), cwd: "/p".into(), ..Context::default() };
    let store = Store::open(&fs, &context, &|_| {}).unwrap();
    let request =
        GuardExplainRequest { command: format!("git commit -n; git push origin :a\n{command}"), cwd: None };
    assert_eq!(request.run(&store).unwrap().verdict, Verdict::Deny);
});
