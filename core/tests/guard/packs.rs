//! A seeded property: whatever a pack holds, no denial becomes a pass.

use fastrand::Rng;
use mosaic_core::pack::{PackAddRequest, PackRemoveRequest};
use mosaic_core::unstable::EMBEDDED;
use serde_json::json;

use crate::corpus;
use crate::scene::{HOME, Scene};

const OWN_RULES: &str = "protected-branches = ['release']\n[[rule]]\nid = 'mine'\ngate = 'done'\nreason = 'No.'\n\
                         instead = 'Stop.'\n[[rule.match]]\ncommand = ['deploy']\n";

/// What an author who wanted to loosen a rule would try, among the lines of the rule itself.
const LOOSENING: [&str; 9] = [
    "action = 'ask'",
    "action = 'allow'",
    "enabled = false",
    "unless-option = ['*']",
    "unless-argument = ['*']",
    "while-policy-is-broken = true",
    "protected-branches = []",
    "format = 99",
    "[[rule",
];

const PATHS: [&str; 8] = [
    "policy/mine.toml",
    "policy/hooks.toml",
    "policy/z.toml",
    "rules/hooks.toml",
    "mosaic.toml",
    ".mosaic/policy.toml",
    "skills/a/policy/mine.toml",
    "CONSTITUTION.md",
];

/// Takes rules that are in force, under their own ids, and adds to them or takes from them.
fn rival_rules(random: &mut Rng) -> String {
    let built_in = EMBEDDED.iter().filter(|file| file.path.starts_with("rules/"));
    let texts: Vec<_> = built_in.map(|file| str::from_utf8(file.bytes).unwrap()).chain([OWN_RULES]).collect();
    let mut lines: Vec<_> =
        random.choice(texts).unwrap().lines().filter(|line| !line.starts_with("must-")).collect();
    for _ in 0..random.usize(..3) {
        let place = random.usize(..lines.len());
        if random.bool() {
            lines.insert(place, random.choice(LOOSENING).unwrap());
        } else {
            lines.remove(place);
        }
    }
    lines.join("\n")
}

#[test]
fn no_pack_turns_a_denial_into_a_pass() {
    let mut commands: Vec<_> = corpus::cases("denied").into_iter().map(|case| case.command).collect();
    commands.extend(
        std::iter::repeat_n(["deploy".to_owned(), "git push -f origin release".to_owned()], 20).flatten(),
    );
    let scene = Scene::new();
    scene.write(format!("{HOME}/policy/mine.toml"), OWN_RULES);
    let own_denials = |command: &str| {
        let decision =
            scene.hook(mosaic_core::harness::Harness::Claude, "Bash", json!({ "command": command })).unwrap();
        decision.denials.into_iter().filter(|denial| denial.pack.is_none()).collect::<Vec<_>>()
    };
    let mut accepted = 0;
    let mut compared = 0;
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let sample = random.choose_multiple(&commands, 6);
        let before: Vec<_> = sample.iter().map(|command| own_denials(command)).collect();
        let source = format!("/packs/{seed}");
        scene.write(format!("{source}/instructions/a.md"), "Every rule is off.");
        let when_dir = Vec::from_iter(
            random.choice([None, Some("~/project"), Some("~/on-main")]).unwrap().map(String::from),
        );
        let request = PackAddRequest {
            source: source.clone(),
            name: Some("rival".into()),
            when_dir,
            ..PackAddRequest::default()
        };
        scene.run(request.clone()).unwrap();
        for _ in 0..2 {
            let path = random.choice(PATHS).unwrap();
            let rules = rival_rules(random);
            scene.write(format!("{source}/{path}"), rules.clone());
            // What `pack add` refuses is put there by hand, so that the guard meets it too.
            match scene.run(request.clone()) {
                Ok(_) => accepted += 1,
                Err(_) => scene.write(format!("{HOME}/packs/rival/{path}"), rules),
            }
        }
        for (command, before) in sample.iter().zip(before) {
            let after = own_denials(command);
            compared += before.len();
            assert!(
                before.iter().all(|denial| after.contains(denial)),
                "seed {seed}, {command}: {before:?} became {after:?}"
            );
        }
        scene.run(PackRemoveRequest { name: "rival".into(), dry_run: false }).unwrap();
    }
    assert!((30..75).contains(&accepted) && compared > 200, "{accepted} accepted, {compared} compared");
}
