//! What people see of the main commands. To record again, and then read the diff:
//!
//!     MOSAIC_TEST_UPDATE=1 cargo test -p mosaic-cli --test snapshots
//!
//! Only `init`, `bootstrap`, `doctor_overview` and `unknown_harness` depend on the list of harnesses. Only
//! `compose_contract` and `doctor_overview` depend on the contract's preamble.
#![cfg(unix)]

mod capabilities;
mod terminal;

use mosaic_core::harness::Harness;
use terminal::Terminal;

const CONSTITUTION: &str = ".config/mosaic/CONSTITUTION.md";
const GUIDE: &str = ".config/mosaic/guides/REVIEW.md";
const NO_DEPLOY: &str = r#"format = 1

[[rule]]
id = "no-deploy"
gate = "pipeline"
reason = "The pipeline deploys."
instead = "Merge the change."
must-match = ["deploy now"]
must-not-match = ["deploy plan"]

[[rule.match]]
command = ["deploy now"]
"#;

/// The cost chart has a row or a column for each harness.
fn is_not_chart(paragraph: &str) -> bool {
    !paragraph.contains(['█', '▓'])
}

#[test]
fn init() {
    let mut terminal = Terminal::new();
    terminal.redact("[COUNT]", r"(?<redacted>\d\d+) (framework )?files");
    terminal.run("init --name Tessera");
    terminal.run("init");
    terminal.install("opencode", "999.0.0");
    terminal.run("init --human-merges");
    terminal.check("init");
}

#[test]
fn upgrade() {
    let mut terminal = Terminal::installed();
    terminal.run("upgrade");
    terminal.write("framework/defaults/CONSTITUTION.md", "# Constitution\n\nTell the whole truth.\n");
    terminal.run("upgrade --dry-run");
    terminal.write("framework/guides/TESTING.md", "Watch it fail first.\n");
    terminal.remove("framework/guides/REVIEW.md");
    terminal.run("upgrade --check");
    terminal.run("upgrade");
    terminal.check("upgrade");
}

#[test]
fn upgrade_over_an_edit() {
    let mut terminal = Terminal::installed();
    terminal.write(CONSTITUTION, "# Constitution\n\nTell the truth, kindly.\n");
    terminal.run("upgrade");
    terminal.check("upgrade_over_an_edit");
}

#[test]
fn history_and_undo() {
    let mut terminal = Terminal::installed();
    terminal.run("config set user.timezone Europe/Lisbon");
    terminal.run("undo --dry-run");
    terminal.run("undo");
    terminal.run("history");
    terminal.check("history_and_undo");
}

#[test]
fn undo_over_an_edit() {
    let mut terminal = Terminal::installed();
    terminal.run("config set user.timezone Europe/Lisbon");
    terminal.write(".config/mosaic/USER.md", "# Profile\n\n- Timezone: Asia/Tokyo\n");
    terminal.run("undo");
    terminal.check("undo_over_an_edit");
}

#[test]
fn config() {
    let mut terminal = Terminal::installed();
    terminal.run("config set soul.agentName Smalti --dry-run");
    terminal.run("config set soul.agentName Smalti mcp.docs.command docs-server");
    terminal.run("config get soul.agentName");
    terminal.run("config show");
    terminal.run("config path soul");
    terminal.check("config");
}

#[test]
fn config_errors() {
    let mut terminal = Terminal::installed();
    terminal.run("config get soul.agentname");
    terminal.run("config set budget.tokens many");
    terminal.run("config set soul.agentName Two Words");
    terminal.run("config edit soul");
    terminal.write(".config/mosaic/mosaic.toml", "format = 1\n[budget\n");
    terminal.run("config show");
    terminal.check("config_errors");
}

#[test]
fn compose_contract() {
    let mut terminal = Terminal::installed();
    terminal.run("compose-contract codex");
    terminal.run("compose-contract codex --explain");
    terminal.check("compose_contract");
}

#[test]
fn link_and_unlink() {
    let mut terminal = Terminal::installed();
    terminal.run("link");
    terminal.write(".codex/AGENTS.md", "Prefer small commits.\n");
    terminal.run("link codex");
    terminal.run("link codex");
    terminal.run("unlink");
    terminal.run("unlink");
    terminal.check("link_and_unlink");
}

#[test]
fn doctor_overview() {
    let mut terminal = Terminal::installed();
    terminal.write("project/AGENTS.md", "Run the tests before you commit.\n");
    terminal.run("doctor");
    install(&mut terminal, [Harness::Codex, Harness::Gemini]);
    terminal.run("doctor");
    terminal.check("doctor_overview");
}

fn install(terminal: &mut Terminal, harnesses: impl IntoIterator<Item = Harness>) {
    for harness in harnesses {
        terminal.install(harness.name(), harness.facts().unwrap().tested_version);
    }
}

#[test]
fn status() {
    let mut terminal = Terminal::installed();
    terminal.redact("[COUNT]", r"(?<redacted>\d+) built-in");
    terminal.run("status");
    install(&mut terminal, [Harness::Claude, Harness::Codex]);
    terminal.run_showing("link claude codex", |_| false);
    terminal.write("project/.mosaic/policy.toml", NO_DEPLOY);
    terminal.run("status");
    install(&mut terminal, [Harness::Gemini]);
    terminal.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    terminal.write(".codex/AGENTS.override.md", "Only this.\n");
    terminal.run("status");
    terminal.check("status");
}

#[test]
fn doctor_findings() {
    let mut terminal = Terminal::installed();
    terminal.remove(GUIDE);
    terminal.write(".config/mosaic/SOUL.local.md", "Answer in\u{200b} one line.\n");
    terminal.run_showing("doctor --home-only", is_not_chart);
    terminal.run_showing("doctor --home-only --fix", is_not_chart);
    terminal.check("doctor_findings");
}

#[test]
fn lint() {
    let mut terminal = Terminal::installed();
    terminal.run("lint ../framework");
    terminal.write("framework/guides/REVIEW.md", "Ask Tessera, and read `guides/STYLE.md`.\n");
    terminal.run("lint ../framework --deny-word Tessera");
    terminal.check("lint");
}

#[test]
fn bootstrap() {
    let mut terminal = Terminal::installed();
    terminal.run("bootstrap --check");
    terminal.run("bootstrap");
    terminal.run("bootstrap");
    terminal.check("bootstrap");
}

#[test]
fn guard_explain() {
    let mut terminal = Terminal::installed();
    terminal.write(".config/mosaic/policy/deploy.toml", NO_DEPLOY);
    terminal.run("guard explain -- deploy plan");
    terminal.run("guard explain -- deploy now");
    terminal.write(".config/mosaic/policy/deploy.toml", "[[rule]\n");
    terminal.run("guard explain -- deploy now");
    terminal.check("guard_explain");
}

#[test]
fn uninstall() {
    let mut terminal = Terminal::installed();
    terminal.write(GUIDE, "Read the docs first.\n");
    terminal.run("uninstall");
    terminal.run("uninstall --dry-run");
    terminal.run("uninstall --yes");
    terminal.check("uninstall");
}

#[test]
fn before_init() {
    let mut terminal = Terminal::new();
    for arguments in ["codex", "compose-contract codex", "link codex", "history", "undo"] {
        terminal.run(arguments);
    }
    terminal.check("before_init");
}

#[test]
fn common_errors() {
    let mut terminal = Terminal::installed();
    terminal.run("upgarde");
    terminal.run("upgrade --source nowhere");
    terminal.run("upgrade --source nowhere --json");
    terminal.run("codex");
    terminal.write(CONSTITUTION, "Anything goes.\n");
    terminal.run("compose-contract codex");
    terminal.check("common_errors");
}

#[test]
fn unknown_harness() {
    let mut terminal = Terminal::installed();
    terminal.run("compose-contract cluade");
    terminal.run("link cluade");
    terminal.check("unknown_harness");
}
