//! The JavaScript for a harness that loads plugins. It carries text and calls the guard; it decides nothing.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::assets::AssetRoute;
use super::calls::{Calls, HookEvent, TIMEOUT_SECONDS};
use super::config_dir::ConfigDir;
use super::routes::{FileSink, Launch, Link, LinkContent, Payload, pretty};
use super::servers::ServerRoute;
use crate::harness::edit::MARK;
use crate::home::catalog::AssetKind;
use crate::home::grant::Grant;

/// This declares the function `bridge`, which takes the set-up.
const BRIDGE: &str = include_str!("bridge.js");

type DescribeGrant = fn(&ConfigDir, &Grant, &mut dyn FileSink) -> Value;

pub(crate) struct Plugin {
    /// This declares the function `plugin`, which takes the bridge and returns what the harness loads.
    pub source: &'static str,
    /// The name of the file on a launch, in a folder of its own.
    pub file_name: &'static str,
    pub servers: &'static ServerRoute,
    /// Describes the grant, for a plugin that has to make it.
    pub access: Option<DescribeGrant>,
    pub assets: &'static AssetRoute,
}

impl Plugin {
    /// Returns the paths of the plugin's folder and of the contract.
    pub(crate) fn launch(
        &self,
        config_dir: &ConfigDir,
        payload: &Payload,
        launch: &mut Launch,
    ) -> (PathBuf, String) {
        let files = self.files(config_dir, payload, launch);
        let access = self.access_file(config_dir, payload, launch);
        let script = self.script(&launch.calls, &files, access, None);
        let [contract, ..] = files;
        (launch.keep_folder(vec![(self.file_name, script)]), contract)
    }

    pub(crate) fn link(&self, path: PathBuf, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) {
        let files = self.files(config_dir, payload, link);
        let access = self.access_file(config_dir, payload, link);
        let script = self.script(&link.calls, &files, access, Some(link.calls.hook(HookEvent::Refresh)));
        link.place(path, LinkContent::File(script));
    }

    /// Keeps the files that differ from one folder to another, and names each as `Setup` in `bridge.js` does.
    pub(crate) fn set_up_files(
        &self,
        config_dir: &ConfigDir,
        payload: &Payload,
        sink: &mut dyn FileSink,
    ) -> Value {
        let [contract, servers, assets] = self.files(config_dir, payload, sink);
        json!({ "assets": assets, "contract": contract, "servers": servers })
    }

    fn files(&self, config_dir: &ConfigDir, payload: &Payload, sink: &mut dyn FileSink) -> [String; 3] {
        let assets = self.describe_assets(config_dir, payload, sink);
        let servers = self.servers.entries(payload, sink).into();
        [
            ("contract.md", payload.contract.clone()),
            ("servers.json", pretty(&servers)),
            ("assets.json", format!("{assets}\n")),
        ]
        .map(|(name, text)| sink.keep(name, text).display().to_string())
    }

    /// Gives the `Assets` of `bridge.js`. A plugin brings the same whether it is launched or linked.
    fn describe_assets(&self, config_dir: &ConfigDir, payload: &Payload, sink: &mut dyn FileSink) -> Value {
        let mut shipment = self.assets.ship(config_dir, payload, false);
        let [skills, commands, agents] = [AssetKind::Skill, AssetKind::Command, AssetKind::Subagent]
            .map(|kind| shipment.take_entries(kind));
        let [skill_folder, command_folder] = [("skills", shipment.skills), ("commands", shipment.commands)]
            .map(|(name, tree)| (!tree.is_empty()).then(|| sink.keep_named_tree(name, tree)));
        let mut assets = json!({
            "commandFolders": command_folder.as_slice(),
            "hasScoped": payload.has_scoped_instructions,
            "skillFolders": skill_folder.as_slice(),
        });
        for (key, entries) in [("agents", agents), ("commands", commands), ("skills", skills)] {
            assets[key] = entries.into();
        }
        assets
    }

    fn access_file(
        &self,
        config_dir: &ConfigDir,
        payload: &Payload,
        sink: &mut dyn FileSink,
    ) -> Option<String> {
        let access = self.access?(config_dir, &payload.grant, sink);
        Some(sink.keep("access.json", pretty(&access)).display().to_string())
    }

    /// Makes one file with one export, because a harness may take every file and export for a plugin.
    fn script(
        &self,
        calls: &Calls,
        [contract, servers, assets]: &[String; 3],
        access: Option<String>,
        refresh: Option<Vec<String>>,
    ) -> String {
        let not_set_up = calls.when_not_set_up.as_ref();
        let not_set_up = not_set_up.map(|message| json!({ "message": message, "record": calls.record() }));
        let setup = json!({
            "access": access.map(|path| calls.spell(path.as_ref())),
            "assets": calls.spell(assets.as_ref()),
            "contract": calls.spell(contract.as_ref()),
            "guard": calls.guard(),
            "notSetUp": not_set_up,
            "refresh": refresh,
            "scoped": calls.scoped(),
            "servers": calls.spell(servers.as_ref()),
            "timeoutSeconds": TIMEOUT_SECONDS,
            "whenMissing": calls.when_missing,
        });
        format!(
            "//{MARK} Mosaic writes this file, and replaces it when its wiring changes.\n\
             {BRIDGE}\n{}\nexport default plugin(bridge({setup:#}));\n",
            self.source
        )
    }
}
