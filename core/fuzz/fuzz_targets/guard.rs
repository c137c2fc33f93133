//! Feeds the guard's own parsers any text: shell, options, patches, SQL, searches, ignore files, policy and its
//! outline, MCP tools' names, git's configuration and refs, and what git answers during a rescue.
//! Beyond not panicking, nothing that follows a denied line may hide it, and an outline may hide no rule.
#![no_main]
#![allow(clippy::disallowed_types, reason = "the macro opens a file for its debug output")]

use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use mosaic_core::Result;
use mosaic_core::context::Context;
use mosaic_core::fs::{MemoryFs, MemoryNode, PUBLIC_FILE};
use mosaic_core::guard::{Decision, GuardExplainRequest, GuardRequest, Verdict};
use mosaic_core::harness::Harness;
use mosaic_core::operation::Operation;
use mosaic_core::store::Store;
use mosaic_core::unstable::answer_hook;
use mosaic_core::unstable::host::{GitCall, GitOutput, Host};
use serde_json::json;

const OWN_RULE: &str = "[[rule]]\nid = 'own'\ngate = 'pipeline'\nreason = 'No.'\ninstead = 'Ask.'\n\
    match = [{ reads = ['.env'] }, { statement = ['drop *'] }, { modifies = ['src'] }, { tool = ['a/b*'] }]\n";

/// Gives the same answer to every question about the work tree.
struct AnyGit<'a>(&'a str);

impl Host for AnyGit<'_> {
    fn inspect_with_git(&self, call: &GitCall, _: Duration) -> Result<GitOutput> {
        let asks_for_root = call.arguments.iter().any(|word| word == "--show-toplevel");
        let stdout = if asks_for_root { "/p\n" } else { self.0 }.into();
        Ok(GitOutput { succeeded: true, stdout, stderr: String::new() })
    }
}

/// The rules that a call breaks, unless it ran into a limit.
fn broken(decision: Decision) -> Option<Vec<String>> {
    let rules: Vec<_> = decision.denials.into_iter().map(|denial| denial.rule).collect();
    (!rules.iter().any(|rule| rule == "too-complex")).then_some(rules)
}

fuzz_target!(|text: &str| {
    // Form feeds part the command from the repository's files, and those from git's answer.
    let mut parts = text.splitn(5, '\x0c');
    let [command, config, policy, table, answer] = [(); 5].map(|()| parts.next().unwrap_or_default());
    let table = format!("REFT\x01{:19}r{table}", "");
    // The hook outlines whatever follows this much policy.
    let own = format!("{OWN_RULE}#{:4096}\n", "");
    let fs = MemoryFs::default();
    for (path, text) in [
        ("/h/.config/mosaic/policy/own.toml", own.as_str()),
        ("/p/.env", "KEY=1\n"),
        ("/p/src/a", "a\n"),
        ("/p/.gitignore", config),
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
    let git = AnyGit(answer);
    let store = Store::open(&fs, &context, &|_| {}).unwrap().with_host(&git);
    let explain = |command: String| GuardExplainRequest { command, cwd: None }.run(&store).unwrap();
    assert_eq!(explain(format!("git commit -n; git push origin :a\n{command}")).verdict, Verdict::Deny);

    let call = |tool: &str| json!({"tool_name": tool, "tool_input": {"command": command}}).to_string();
    let by_hook = GuardRequest { harness: Harness::Claude, input: call("Bash") }.run(&store).unwrap();
    if let Some((outlined, parsed)) = broken(by_hook).zip(broken(explain(command.to_owned()))) {
        assert_eq!(outlined, parsed);
    }
    // libFuzzer stops at a panic before the hook can turn it into a denial.
    for tool in ["Bash", command] {
        answer_hook(&store, Harness::Generic, Ok(call(tool)));
    }
});
