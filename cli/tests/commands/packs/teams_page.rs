//! Runs the commands of `docs/teams.md` in order, as a team's lead, a colleague and a CI job.

use std::fs;

use super::{Laptop, said};

const PAGE: &str = include_str!("../../../../docs/teams.md");

#[test]
fn rules_travel_from_a_new_pack_to_a_laptop_and_to_ci() {
    let blocks = PAGE.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1);
    let [write, release, expected, laptop, explain, update, restore, check] =
        blocks.collect::<Vec<_>>().try_into().unwrap();
    let forge = tempfile::tempdir().unwrap();
    let forge = forge.path().display();
    let reach_forge = format!("git config --global url.file://{forge}/.insteadOf git@example.com:acme/");

    let lead = Laptop::fresh();
    lead.succeed(&format!(
        "{reach_forge}; git init -q --bare -b main {forge}/agent-rules.git\n{write}{release}"
    ));
    assert!(!lead.0.home.exists());

    let colleague = Laptop::initialized();
    colleague.succeed(&format!("{reach_forge}; git init -q shop; git -C shop remote add origin https://example.com/acme/shop; mkdir shop/.mosaic"));
    fs::write(colleague.0.user.join("shop/.mosaic/packs.toml"), expected).unwrap();
    assert!(colleague.succeed("cd shop; mosaic claude").contains("expects the pack agent-rules"));
    colleague.succeed(&format!("cd shop\n{laptop}"));
    assert!(!colleague.succeed("cd shop; mosaic claude").contains("expects"));
    assert!(said(colleague.run(&format!("cd shop\n{explain}")), 1).contains("from the pack agent-rules"));
    colleague.succeed(explain);

    let job = colleague.colleague();
    let first = colleague.packs();
    lead.succeed("cd agent-rules; echo 'Sign each tag.' >>policy/releases.md; git commit -qam Sign; git push -q git@example.com:acme/agent-rules.git main");
    assert!(colleague.succeed(update).contains("+Sign each tag."));
    assert!(colleague.succeed("cd shop; mosaic compose-contract pi").contains("Sign each tag."));

    job.succeed(&format!("{reach_forge}; export MOSAIC_HOME=\"$HOME/.config/mosaic\"\n{restore}"));
    assert!(job.packs() == first);
    said(job.run(check), 1);
    colleague.succeed(check);
}
