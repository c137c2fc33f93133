//! The JavaScript for a harness that loads plugins. It carries text and calls the guard; it decides nothing.

use serde_json::{Value, json};

use super::calls::{Calls, HookEvent, TIMEOUT_SECONDS};
use super::routes::{FileSink, Launch, Link, LinkContent, Payload, pretty};
use crate::harness::edit::MARK;

const BRIDGE: &str = include_str!("bridge.js");
const FILE_NAME: &str = "mosaic.js";

pub(crate) struct Plugin {
    /// A module whose first line imports from `bridge.js`.
    pub source: &'static str,
    /// The MCP servers, in the harness's own form.
    pub servers: Value,
}

impl Plugin {
    /// Returns the paths of the plugin and of the contract.
    pub(crate) fn launch(self, payload: &Payload, launch: &mut Launch) -> (String, String) {
        let files = self.files(payload, launch);
        let script = self.script(&launch.calls, &files, None);
        let [contract, _] = files;
        (launch.keep(FILE_NAME, script).display().to_string(), contract)
    }

    pub(crate) fn link(self, path: std::path::PathBuf, payload: &Payload, link: &mut Link) {
        let files = self.files(payload, link);
        let script = self.script(&link.calls, &files, Some(link.calls.hook(HookEvent::Refresh)));
        link.place(path, LinkContent::File(script));
    }

    fn files(&self, payload: &Payload, sink: &mut dyn FileSink) -> [String; 2] {
        [("contract.md", payload.contract.clone()), ("servers.json", pretty(&self.servers))]
            .map(|(name, text)| sink.keep(name, text).display().to_string())
    }

    /// Makes one file with the bridge inlined, because a harness may take every file and export for a plugin.
    fn script(
        &self,
        calls: &Calls,
        [contract, servers]: &[String; 2],
        refresh: Option<Vec<String>>,
    ) -> String {
        let setup = json!({
            "contract": contract,
            "guard": calls.guard(),
            "refresh": refresh,
            "servers": servers,
            "timeoutSeconds": TIMEOUT_SECONDS,
            "whenMissing": calls.when_missing,
        });
        let bridge =
            BRIDGE.replace("\nexport ", "\n").replacen("setup = {}", &format!("setup = {setup:#}"), 1);
        let (_import, body) = self.source.split_once('\n').unwrap_or_default();
        format!("//{MARK} Mosaic writes this file, and replaces it when its wiring changes.\n{bridge}{body}")
    }
}
