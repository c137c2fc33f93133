//! The settings and files that the user names on Claude Code's command line.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::harness::driver::args::LaunchArgs;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::edit;
use crate::{Code, Error, Result};

pub(super) const SETTINGS_OPTION: [&str; 1] = ["--settings"];

/// Claude Code keeps only the last `--settings`.
pub(super) fn given_settings(config_dir: &ConfigDir, args: &LaunchArgs) -> Result<Value> {
    args.values(&SETTINGS_OPTION)
        .pop()
        .map_or_else(|| Ok(json!({})), |value| users_settings(config_dir, &value))
}

fn users_settings(config_dir: &ConfigDir, value: &str) -> Result<Value> {
    if value.trim_start().starts_with('{') {
        return Ok(edit::json::parse_object(value, Path::new("--settings"))?.into());
    }
    let file = config_dir.context.cwd.join(value);
    let mut settings = edit::json::parse_object(&users_file(config_dir, &file)?, &file)?;
    let root = file.parent().unwrap_or(&file);
    // In a permission rule, `/path` starts at the settings file's folder, and the merged file lies elsewhere.
    let lists = settings.get_mut("permissions").and_then(Value::as_object_mut);
    for rule in lists.into_iter().flat_map(Map::values_mut).filter_map(Value::as_array_mut).flatten() {
        if let Some((tool @ ("Read" | "Edit" | "Write"), path)) =
            rule.as_str().and_then(|rule| rule.split_once("(/"))
            && !path.starts_with('/')
        {
            *rule = format!("{tool}(/{}", root.join(path).display()).into();
        }
    }
    Ok(settings.into())
}

pub(super) fn users_file(config_dir: &ConfigDir, path: &Path) -> Result<String> {
    let hint = "Mosaic merges this file with its own, so name a regular file that exists";
    let missing = || Error::new(Code::NotFound, "this file does not exist").at(path);
    config_dir.text(path).and_then(|text| text.ok_or_else(missing)).map_err(|error| match error.code {
        Code::NotFound | Code::NotAFile => error.hint(hint),
        _ => error,
    })
}
