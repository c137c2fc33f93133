//! Codex is the one harness whose link edits the user's files.

use std::path::Path;

use mosaic_core::api;
use mosaic_core::fs::{MemoryFs, MemoryNode};
use mosaic_core::harness::Harness::Codex;
use mosaic_core::link::{LinkRequest, UnlinkRequest};
use mosaic_core::unstable::{LinkState, text};
use serde_json::{Value, json};

use crate::machine::*;

const INSTRUCTIONS: &str = "/u/.codex/AGENTS.md";
const CONFIG: &str = "/u/.codex/config.toml";
const HOOKS: &str = "/u/.codex/hooks.json";

const LAYOUTS: [(&str, &[&str]); 3] = [
    (INSTRUCTIONS, &["", "\n", "Mine.\n", "\n\n# Mine\n\n<!-- a comment -->\n\n"]),
    (
        CONFIG,
        &[
            "",
            "# Only a comment.\n",
            "#:schema https://example.invalid/schema.json\nmodel = 'm'\n",
            "features.a = true\nmodel = 'm'\nfeatures.b = true\n",
            "[mcp_servers]  # Mine.\nmine = { command = 'mine' }\n",
            "[mcp_servers.mine]\ncommand = 'mine'\n[tui]\n[mcp_servers.mine.env]\nA = '1'\n",
            "features.a = true\nmcp_servers = { mine = { command = 'mine' } }\nhooks = {}\nfeatures.b = true\n",
            "[hooks.state.\"other:stop:0:0\"]\ntrusted_hash = 'x'\n\n[hooks]\n",
            "[hooks.state]\n\n[hooks.state.\"/u/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = 'stale'\n",
            "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = '''\n[mcp_servers]\n'''\n",
        ],
    ),
    (
        HOOKS,
        &[
            "",
            "{}\n",
            "// Only a comment.\n",
            "{\"hooks\":{\"PreToolUse\":[],\"Stop\":[{\"hooks\":[]}]}}\n",
            "{\n\t\"hooks\": {} /* none */,\n}\n\n\n",
            "{\n  \"hooks\": {\n    \"SessionStart\": [\n      { \"hooks\": [] } // mine\n    ]\n  }\n}\n",
        ],
    ),
];

fn ways_to_save(text: &str) -> [Vec<u8>; 5] {
    [
        text.into(),
        text.trim_end().into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replacen('\n', "\r\n", 1).into(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ]
}

fn config(fs: &MemoryFs) -> Value {
    let path = Path::new(CONFIG);
    text::toml::parse(&text::read(fs, path).unwrap().unwrap(), path).unwrap()
}

fn linked() -> MemoryFs {
    let fs = initialized();
    link(&fs, [Codex]).unwrap();
    fs
}

#[test]
fn every_layout_comes_back_byte_for_byte_even_after_a_refresh() {
    let home = initialized();
    for (path, texts) in LAYOUTS {
        for bytes in texts.iter().flat_map(|text| ways_to_save(text)) {
            let (fs, case) = (home.clone(), format!("{path}: {}", bytes.escape_ascii()));
            write(&fs, path, bytes);
            let before = outside(&fs);
            link(&fs, [Codex]).expect(&case);
            assert_eq!(config(&fs)["mcp_servers"]["think"]["command"], "/bin/sh", "{case}");
            assert!(!link(&fs, [Codex]).unwrap().changed, "{case}");

            write(&fs, "USER.md", "A new profile.\n");
            write(&fs, "mosaic.toml", "[mcp.think]\ncommand = \"another\"\n");
            refresh(&fs);
            assert_eq!(config(&fs)["mcp_servers"]["think"]["command"], "another", "{case}");
            unlink(&fs).expect(&case);
            assert!(outside(&fs) == before, "{case} became {:?}", read(&fs, path));
        }
    }
}

#[test]
fn an_entry_that_the_user_edits_becomes_theirs() {
    let fs = linked();
    write(&fs, CONFIG, read(&fs, CONFIG).replace("/bin/sh", "/bin/bash"));
    refresh(&fs);
    refresh(&fs);
    unlink(&fs).unwrap();
    assert_eq!(config(&fs)["mcp_servers"]["think"]["command"], "/bin/bash");
    assert_eq!(config(&fs).get("hooks"), None);
}

#[test]
fn a_field_added_to_an_entry_is_saved_before_the_entry_goes() {
    let fs = linked();
    let edited = read(&fs, CONFIG).replace("command = ", "startup_timeout_sec = 60, command = ");
    write(&fs, CONFIG, edited.clone());
    refresh(&fs);
    unlink(&fs).unwrap();
    assert_eq!(read(&fs, "saved/1/codex/config.toml"), edited);
}

#[test]
fn a_table_that_clashes_with_an_entry_takes_it_in() {
    let own = "[mcp_servers]\nmine = { command = \"x\" }\n";
    let clashing = linked();
    write(&clashing, CONFIG, read(&clashing, CONFIG) + own);
    for refreshes in [false, true] {
        let fs = clashing.clone();
        if refreshes {
            refresh(&fs);
            assert_eq!(config(&fs)["mcp_servers"].as_object().unwrap().len(), 2);
        }
        unlink(&fs).unwrap();
        assert_eq!(read(&fs, CONFIG), own);
    }
}

#[test]
fn a_link_says_when_others_can_read_the_profile() {
    for (mode, is_said) in [(0o755, true), (0o700, false)] {
        let fs = initialized();
        write(&fs, INSTRUCTIONS, "Mine.\n");
        fs.insert("/u/.codex", MemoryNode::Dir { mode });
        let request = LinkRequest { harnesses: vec![Codex], ..LinkRequest::default() };
        let reply = with_store(&fs, &context(), |store| api::run(store, request)).unwrap();
        assert_eq!(reply.notices.iter().any(|notice| notice.message.contains("chmod 600")), is_said);
    }
}

#[test]
fn entries_that_codex_rewrote_as_tables_are_still_taken_back() {
    let fs = linked();
    let mut rewritten = config(&fs);
    rewritten["model"] = json!("m");
    write(&fs, CONFIG, toml_edit::ser::to_string_pretty(&rewritten).unwrap());
    assert_eq!(state(&fs, Codex), LinkState::Current);
    unlink(&fs).unwrap();
    assert_eq!(config(&fs), json!({ "model": "m" }));
}

#[test]
fn trust_follows_the_guard_when_a_hook_is_put_before_it() {
    let fs = linked();
    let key = |group| format!("{HOOKS}:pre_tool_use:{group}:0");
    let ours = config(&fs)["hooks"]["state"][key(0)]["trusted_hash"].as_str().unwrap().to_owned();
    let mine = r#""PreToolUse": [{"hooks": [{"command": "mine"}]},"#;
    write(&fs, HOOKS, read(&fs, HOOKS).replace(r#""PreToolUse": ["#, mine));
    write(&fs, CONFIG, read(&fs, CONFIG).replace(&ours, "the user's"));
    assert_eq!(state(&fs, Codex), LinkState::Stale);
    refresh(&fs);
    let trust = &config(&fs)["hooks"]["state"];
    assert_eq!([&trust[key(0)]["trusted_hash"], &trust[key(1)]["trusted_hash"]], ["the user's", &ours]);
}

#[test]
fn hooks_added_in_and_after_mosaics_group_stay() {
    let fs = linked();
    let mut file: Value = serde_json::from_str(&read(&fs, HOOKS)).unwrap();
    let (handler, group) = (json!({ "command": "mine" }), json!({ "hooks": [{ "command": "mine" }] }));
    file["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(handler);
    file["hooks"]["SessionStart"].as_array_mut().unwrap().push(group.clone());
    write(&fs, HOOKS, file.to_string());
    let reply = with_store(&fs, &context(), |store| api::run(store, UnlinkRequest::default())).unwrap();
    assert!(reply.notices[0].message.contains("review them again"));
    let left: Value = serde_json::from_str(&read(&fs, HOOKS)).unwrap();
    assert_eq!(left, json!({ "hooks": { "PreToolUse": [group], "SessionStart": [group] } }));
}

#[test]
fn an_edit_inside_the_block_is_saved_before_it_is_replaced() {
    let fs = linked();
    let edited = read(&fs, INSTRUCTIONS).replace("The law.", "The law, and a rule of mine.");
    write(&fs, INSTRUCTIONS, edited.clone());
    refresh(&fs);
    assert_eq!(read(&fs, "saved/1/codex/AGENTS.md"), edited);
    assert!(!read(&fs, INSTRUCTIONS).contains("of mine"));
}
