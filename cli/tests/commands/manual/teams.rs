//! Follows `docs/teams.md`, as a team's lead, a colleague and a CI job. A local repository stands in for the forge.

use std::fs;

use crate::packs::Laptop;
use crate::pages::Page;

#[test]
fn rules_travel_from_a_new_pack_to_a_laptop_and_to_ci() {
    let mut page = Page::open("teams");
    let forge = tempfile::tempdir().unwrap();
    let forge = forge.path().display();
    let reach_forge = format!("git config --global url.file://{forge}/.insteadOf git@example.com:acme/");

    let lead = Laptop::fresh();
    lead.succeed(&format!("{reach_forge}; git init -q --bare -b main {forge}/agent-rules.git"));
    page.block("Write the pack").run(|script| lead.shell(script));
    page.block("Release it").run(|script| lead.shell(&format!("cd agent-rules\n{script}")));
    assert!(!lead.0.home.exists());

    let colleague = Laptop::initialized();
    let at_home = |script: &str| colleague.shell(script);
    let at_work = |script: &str| colleague.shell(&format!("cd shop\n{script}"));
    colleague.succeed(&format!("{reach_forge}; git init -q shop; git -C shop remote add origin https://example.com/acme/shop; mkdir shop/.mosaic"));
    fs::write(colleague.0.user.join("shop/.mosaic/packs.toml"), page.block("Have a project expect it").text)
        .unwrap();
    assert!(colleague.succeed("cd shop; mosaic claude").contains("expects the pack agent-rules"));
    page.block("On a colleague's laptop").run(at_work);
    assert!(!colleague.succeed("cd shop; mosaic claude").contains("expects"));
    let explain = page.block("On a colleague's laptop");
    assert!(explain.run_ending(1, at_work).contains("from the pack agent-rules"));
    explain.run(at_home);

    let job = colleague.colleague();
    let first = colleague.packs();
    lead.succeed("cd agent-rules; echo 'Sign each tag.' >>policy/releases.md; git commit -qam Sign; git push -q git@example.com:acme/agent-rules.git main");
    assert!(page.block("Change a rule").run(at_home).contains("+Sign each tag."));
    assert!(colleague.succeed("cd shop; mosaic compose-contract pi").contains("Sign each tag."));

    job.succeed(&reach_forge);
    let in_ci = |script: &str| job.shell(&format!("export MOSAIC_HOME=\"$HOME/.config/mosaic\"\n{script}"));
    page.block("In CI").run(in_ci);
    assert!(job.packs() == first);
    let check = page.block("In CI");
    check.run_ending(1, in_ci);
    check.run(at_home);
}
