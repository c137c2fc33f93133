//! Mosaic as an extension of Gemini CLI, or of a harness that descends from it.
//!
//! Such a harness loads extensions only from its config folder, so a launch needs the link.

use serde_json::{Value, json};

use super::args::LaunchArgs;
use super::assets::Shipment;
use super::config_dir::{ConfigDir, matches_stars, strings};
use super::routes::{Launch, Link, LinkContent, Payload, ReadCopy, pretty};
use super::switches::{Hides, LinkPart, SettingKey, SettingsFile, Switch, SwitchPlace, When};
use crate::base::fs;
use crate::harness::Harness;
use crate::{Code, Error, Result};

pub(crate) const NAME: &str = "mosaic";
pub(crate) const FOLDER: &str = "extensions/mosaic";
pub(crate) const ENABLEMENT: &str = "extensions/extension-enablement.json";
const CONTRACT: &str = "CONTRACT.md";
const LIST_OPTION: [&str; 2] = ["-e", "--extensions"];

pub(crate) const DISABLED: Switch = Switch::new(
    "extension-disabled",
    SwitchPlace::Setting(
        SettingKey { files: &[SettingsFile::User(ENABLEMENT)], key: "mosaic.overrides" },
        When::Holds(|config_dir, rules| !enables(config_dir, rules)),
    ),
    "it disables Mosaic's extension in this folder",
)
.bare(Hides::Both);

pub(crate) const HOOKS_DAMAGED: Switch =
    Switch::part("hooks-damaged", LinkPart { path: "extensions/mosaic/hooks", key: None }, Hides::Guard);

/// What one harness calls the files of an extension.
pub(crate) struct ExtensionFormat {
    pub harness: Harness,
    pub title: &'static str,
    pub manifest: &'static str,
    /// An extension that was installed as a link has only this file, and is named as its folder is.
    pub install_record: &'static str,
}

impl ExtensionFormat {
    pub(crate) fn require_link(&self, config_dir: &ConfigDir, launch: &Launch) -> Result<()> {
        let Self { harness, title, manifest, .. } = self;
        if !launch.linked || !fs::exists(config_dir.fs, &config_dir.dir.join(FOLDER).join(manifest))? {
            let message =
                format!("{title} takes the contract and the guard only from an installed extension");
            return Err(
                Error::new(Code::LinkRequired, message).hint(format!("run `mosaic link {harness}` once"))
            );
        }
        launch.route("the linked extension", &format!("{title} takes no extension for one launch"));
        Ok(())
    }

    /// Returns the options that add Mosaic's extension to those that would load. A list of extensions overrides every
    /// setting, and leaves out those that it does not name.
    pub(crate) fn loading_options(
        &self,
        config_dir: &ConfigDir,
        args: &mut LaunchArgs,
    ) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if args.has(&LIST_OPTION) {
            args.take(&LIST_OPTION, |name| name == "none");
            names.push(NAME.to_owned());
        } else if let Ok(enablement) = config_dir.json(&config_dir.dir.join(ENABLEMENT)) {
            let is_enabled = |name: &str| enables(config_dir, &enablement[name]["overrides"]);
            if !is_enabled(NAME) {
                names = self.installed(config_dir)?;
                names.retain(|name| name == NAME || is_enabled(name));
            }
        }
        Ok(names.iter().map(|name| format!("--extensions={name}")).collect())
    }

    fn installed(&self, config_dir: &ConfigDir) -> Result<Vec<String>> {
        let root = config_dir.dir.join("extensions");
        let name = |(folder, _): (String, _)| {
            let has = |file| fs::exists(config_dir.fs, &root.join(&folder).join(file)).unwrap_or(false);
            let manifest = config_dir.json(&root.join(&folder).join(self.manifest)).unwrap_or_default();
            manifest["name"]
                .as_str()
                .map(str::to_owned)
                .or(has(self.install_record).then_some(folder.clone()))
        };
        Ok(fs::list_if_present(config_dir.fs, &root)?.into_iter().filter_map(name).collect())
    }

    /// Places the assets and the hooks. The manifest comes last, so that the harness never loads half an extension.
    pub(crate) fn place(&self, shipment: Shipment, hooks: Value, manifest: LinkContent, link: &mut Link) {
        let folder = shipment.config_dir.dir.join(FOLDER);
        for (name, tree) in
            [("agents", shipment.agents), ("commands", shipment.commands), ("skills", shipment.skills)]
        {
            link.place_tree(folder.join(name), name, tree);
        }
        link.place_files(&folder, vec![("hooks/hooks.json", pretty(&json!({ "hooks": hooks })))]);
        link.place(folder.join(self.manifest), manifest);
    }
}

/// Returns a manifest that has no servers yet.
pub(crate) fn manifest() -> Value {
    json!({ "contextFileName": CONTRACT, "name": NAME, "version": "1.0.0" })
}

pub(crate) fn place_contract(config_dir: &ConfigDir, payload: &Payload, link: &mut Link) {
    link.place_contract(config_dir.dir.join(FOLDER).join(CONTRACT), payload.literal_copy());
}

/// The harness reads the contract before it runs the start hook.
pub(crate) fn copy_read_at_start(config_dir: &ConfigDir, payload: &Payload) -> ReadCopy {
    let read = config_dir.text(&config_dir.dir.join(FOLDER).join(CONTRACT)).ok().flatten();
    ReadCopy { read: read.unwrap_or_default(), current: payload.literal_copy() }
}

/// Returns the option that `yolo` adds. The harness refuses it beside a mode of the user's.
pub(crate) fn yolo_option(launch: &Launch) -> Option<&'static str> {
    (launch.yolo && !launch.args.has(&["-y", "--yolo", "--approval-mode"])).then_some("--approval-mode=yolo")
}

/// The last rule that matches the working folder decides. One that starts with `!` disables.
fn enables(config_dir: &ConfigDir, rules: &Value) -> bool {
    let folder = format!("{}/", config_dir.context.cwd.display().to_string().trim_end_matches('/'));
    let matching = strings(rules).filter(|rule| matches_stars(rule.trim_start_matches('!'), &folder));
    !matching.last().is_some_and(|rule| rule.starts_with('!'))
}
