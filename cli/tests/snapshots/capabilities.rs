//! The table that opens `docs/harnesses.md` is what the drivers report.

use std::path::Path;

use mosaic_core::context::Context;
use mosaic_core::harness::Harness;
use mosaic_core::unstable::Capabilities;

const HEADINGS: [&str; 9] = [
    "Harness",
    "Name",
    "Least and tested version",
    "Config folder, and what moves it",
    "Launches unlinked",
    "Subagents",
    "The guard can ask",
    "The model hears of a rescue",
    "A scoped pack's skills and servers",
];

fn row(harness: Harness) -> [String; HEADINGS.len()] {
    let can = Capabilities::of(harness).unwrap();
    let folder_with = |variable: &str| {
        let env = [(variable, "/moved"), ("HOME", "/u")].map(|(name, value)| (name.into(), value.into()));
        let context = Context { env: env.into(), ..Context::default() };
        context.display(&harness.config_dir(&context).unwrap())
    };
    let folder = folder_with("NOTHING");
    let variables = [can.folder_variable, "XDG_CONFIG_HOME"].into_iter();
    let variables: Vec<_> = variables.filter(|variable| folder_with(variable) != folder).collect();
    let versions = can.versions.iter().map(|(least, tested)| match least == tested {
        true => tested.to_string(),
        false => format!("{least} to {tested}"),
    });
    let scoped = match (can.bare_start_has_scopes, can.launch_needs_link) {
        (true, _) => "yes",
        (false, false) => "launched",
        (false, true) => "no",
    };
    let word = |holds: bool| if holds { "yes" } else { "no" }.to_owned();
    [
        harness.facts().unwrap().title.to_owned(),
        format!("`{harness}`"),
        versions.collect::<Vec<_>>().join("; "),
        format!("`{folder}`, `{}`", variables.join("`, `")),
        word(!can.launch_needs_link),
        word(can.has_subagents),
        word(can.guard_asks),
        word(can.hears_of_rescue),
        scoped.to_owned(),
    ]
}

#[test]
fn the_manuals_table_of_capabilities_is_what_the_drivers_report() {
    let line = |cells: &[String]| format!("| {} |", cells.join(" | "));
    let mut lines = vec![line(&HEADINGS.map(String::from)), "|---".repeat(HEADINGS.len()) + "|"];
    lines.extend(Harness::supported().map(|harness| line(&row(harness))));
    let table = lines.join("\n");

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/harnesses.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let stated = page.split("\n\n").find(|paragraph| paragraph.starts_with('|')).unwrap();
    if std::env::var_os("MOSAIC_TEST_UPDATE").is_some() {
        std::fs::write(&path, page.replacen(stated, &table, 1)).unwrap();
    } else {
        assert!(stated == table, "MOSAIC_TEST_UPDATE=1 puts this table into docs/harnesses.md:\n{table}");
    }
}
