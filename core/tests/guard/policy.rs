//! The rule format, and policy from the home and from repositories.

use std::path::Path;

use mosaic_core::fs::MemoryNode;
use mosaic_core::guard::Verdict;
use mosaic_core::unstable::{EMBEDDED, embedded_text};
use mosaic_core::{Code, guard};

use crate::scene::{HOME, PROJECT, Scene};

const NONE: [&str; 0] = [];

pub fn rule(id: &str, condition: &str) -> String {
    format!(
        "[[rule]]\nid = \"{id}\"\ngate = \"pipeline\"\nreason = \"No.\"\ninstead = \"Ask.\"\n[[rule.match]]\n{condition}\n"
    )
}

fn with_policy(text: impl Into<Vec<u8>>) -> Scene {
    let scene = Scene::bare();
    scene.write(format!("{HOME}/policy/mine.toml"), text);
    scene
}

#[test]
fn shipped_rules_have_examples_that_hold_and_cite_real_gates() {
    let constitution = embedded_text("defaults/CONSTITUTION.md").unwrap();
    let is_rules =
        |path: &&str| path.ends_with(".toml") && (path.starts_with("rules/") || path.contains("/policy/"));
    let paths: Vec<_> = EMBEDDED.iter().map(|file| file.path).filter(is_rules).collect();
    assert!(paths.len() >= 6);
    for path in paths {
        let text = embedded_text(path).unwrap();
        let report = guard::check_rules(text, Path::new(path));
        assert_eq!(report.problems, []);
        assert_eq!(text.matches("\nmust-match = [\"").count(), report.gates.len(), "{path}");
        assert_eq!(text.matches("\nmust-not-match = [\"").count(), report.gates.len(), "{path}");
        for (gate, _) in report.gates {
            assert!(constitution.contains(&format!("**gate:{gate}**")), "{gate}");
        }
    }
}

#[test]
fn examples_are_enforced_only_once_adopted() {
    for (name, command) in
        [("human-merges", "gh pr merge 7"), ("no-direct-push", "git push origin HEAD:trunk")]
    {
        let scene = Scene::new();
        assert_eq!(scene.denies(command), NONE);
        scene.write(
            format!("{HOME}/policy/{name}.toml"),
            embedded_text(&format!("examples/policy/{name}.toml")).unwrap(),
        );
        assert_eq!(scene.denies(command), [name]);
        assert_eq!(scene.denies("git push -u origin HEAD && gh pr create --fill"), NONE);
        assert_eq!(
            scene.denies("glab mr merge -h; glab mr create --fill; git push -o merge_request.create"),
            NONE
        );
    }
}

#[test]
fn breaking_an_adopted_example_lifts_none_of_its_denials() {
    let text = embedded_text("examples/policy/human-merges.toml").unwrap();
    for command in [
        "gh pr merge 3",
        "gh api -X PUT repos/o/r/pulls/3/merge",
        "glab mr accept 3",
        "glab api -X PUT projects/1/merge_requests/3/merge",
        "tea pulls merge 3",
        "tea pr m 7",
        "tea api repos/o/r/pulls/7/merge -f Do=merge",
        "~/.config/mosaic/tools/git/pr-merge.sh -n 7",
        "bash $MOSAIC_HOME/tools/git/pr-merge.sh -n 7",
        "glab mr create --auto-merge",
        "gh api graphql -f query='mutation { mergePullRequest(input: {}) { clientMutationId } }'",
        "git push -o merge_request.merge_when_pipeline_succeeds",
        "git push origin HEAD:trunk",
    ] {
        assert_eq!(with_policy(text).denies(command), ["human-merges"]);
        assert_eq!(with_policy(format!("{text}[[")).denies(command), ["publish-under-broken-policy"]);
    }
}

#[test]
fn each_condition_matches_what_it_says() {
    let cases = [
        ("command = ['terraform']", "sudo /bin/terraform plan", "$TOOL plan; echo terraform"),
        ("command = ['kubectl delete']", "kubectl -n prod delete pod", "kubectl get delete"),
        ("command = ['rm']\noption = ['-f']", "rm -rf x", "rm -r -- -f"),
        ("command = ['git commit']\noption = ['-a']", "git commit --all", "git commit -ma"),
        ("option = ['--context=prod*']", "helm --context production x", "helm --context=dev prod"),
        ("command = ['npm publish']\nunless-option = ['--dry-run']", "npm publish", "npm publish --dry-run"),
        ("command = ['npm publish']", "npm -w app publish", "npm -s run publish"),
        ("command = ['terraform']", "aws-vault exec prod -- terraform", "brew install terraform tflint"),
        ("command = ['terraform apply']", "chamber run app terraform apply", "grep terraform apply"),
        ("writes = ['*.txt']", "aws-vault exec prod -- rm a.txt", "aws s3 rm a.txt"),
        ("command = ['make']\nargument = ['deploy*']", "make -j2 deploy-eu", "make test"),
        ("env = ['STAGE=prod']", "STAGE=prod make", "STAGE=prod; make"),
        ("git-config = ['commit.gpgSign=false']", "git -c commit.gpgsign=false commit", "git commit"),
        ("push = ['deletion']", "git push origin :x", "git push origin x"),
        ("writes = ['migrations/*']", "rm -r db/migrations", "cat migrations/1 > my-migrations/1"),
        ("writes = ['~/.ssh/*']", "echo >> ~/.ssh/config", "echo >> .ssh/config"),
        ("writes = ['$HOME/.ssh/']", "echo >> ~/.ssh/config", "echo >> .ssh/config"),
        ("writes = ['./migrations/*']", "touch migrations/1.sql", "touch db/migrations/1.sql"),
        ("writes = ['migrations']", "touch migrations/1.sql", "touch migrations.md"),
        ("writes = ['**/db/**/*.sql']", "touch db/1.sql", "touch db/old/1.md"),
        ("writes = ['db/**/*.sql']", "touch db/old/1.sql", "touch 1.sql"),
        ("writes = ['project/*']", "touch src/project/a", "touch README.md"),
        (
            "command = ['git commit']\noption = ['--no-gpg-sign']",
            "git commit -S --no-gpg",
            "git commit --no-gpg-sign -S",
        ),
        ("command = ['git pull']\nunless-option = ['--no-rebase']", "git pull", "git pull --no-rebase"),
        ("removes = ['*.txt']", "rm f*", "echo > file.txt"),
        ("modifies = ['src/*']", "echo >> src/a", "echo > src/b; cat src/a"),
        ("modifies = ['src/*']", "rm -r src", "cp file.txt src/"),
        ("modifies = ['src']", "mv src/a b", "mkdir src/new; touch src/new/a"),
        ("writes = ['*.txt']\nunless-path = ['notes*']", "touch a.txt", "touch notes.txt"),
        ("reads = ['src']", "head src/a", "ls src; wc src/a"),
        ("command = ['make']\nunless-env = ['CI=1']", "make", "CI=1 make"),
    ];
    for (condition, denied, allowed) in cases {
        let scene = with_policy(rule("mine", condition));
        assert_eq!(scene.denies(denied), ["mine"], "{denied}");
        assert_eq!(scene.denies(allowed), NONE, "{allowed}");
    }
}

#[test]
fn policy_adds_protected_branches() {
    let scene = with_policy("protected-branches = ['release/*', 'refs/heads/dev']");
    for command in [
        "git push origin :dev",
        "gh api -X DELETE repos/o/r/git/refs/heads/release/1",
        "git push origin :release/1",
        "git push --force-with-lease origin release/$V",
        "git push origin :main",
    ] {
        assert_eq!(scene.denies(command), ["rewrite-protected-branch"]);
    }
    assert_eq!(scene.denies("git push origin release/1 :releases"), NONE);
}

#[test]
fn a_repository_s_policy_holds_for_agents_and_commands_inside_it() {
    let mut scene = Scene::bare();
    scene.write("/home/u/on-main/.mosaic/policy.toml", rule("theirs", "command = ['git tag']"));
    scene.write("/home/u/on-main/src/.git/HEAD", "");
    assert_eq!(scene.denies("git -C ../on-main status; git tag v1"), NONE);
    assert_eq!(scene.denies("git -C ../on-main/src tag v1"), ["theirs"]);
    scene.context.cwd = "/home/u/on-main/src".into();
    let denial = &scene.explain("cd /tmp; git tag v1").denials[0];
    assert_eq!(
        (denial.path.as_deref(), denial.line),
        (Some("/home/u/on-main/.mosaic/policy.toml".as_ref()), Some(2))
    );
}

#[test]
fn reusing_a_built_in_id_replaces_nothing() {
    let scene =
        with_policy(rule("skip-hooks-by-flag", "command = ['git commit']\nunless-option = ['--no-verify']"));
    assert_eq!(scene.denies("git commit --no-verify"), ["skip-hooks-by-flag"]);
}

#[test]
fn broken_policy_is_loud_and_holds_back_only_publishing() {
    let wrong_example =
        rule("mine", "command = ['make']").replace("[[rule.match]]", "must-match = [\n'ls']\n[[rule.match]]");
    let cases = [
        ("\n[[rule]\n".to_owned(), Code::InvalidToml, Some(2)),
        ("format = 2\nallow = true".to_owned(), Code::NewerFormat, None),
        ("format = 2".to_owned(), Code::NewerFormat, None),
        ("disable = ['skip-hooks-by-flag']".to_owned(), Code::UnknownKey, Some(1)),
        (rule("mine", "comand = ['make']"), Code::UnknownKey, Some(7)),
        (rule("mine", ""), Code::InvalidPolicy, Some(2)),
        (rule("mine", "command = ['git push --force']"), Code::InvalidPolicy, Some(2)),
        (rule("mine", "tool = ['merge']"), Code::InvalidPolicy, Some(2)),
        (rule("mine", "reads = ['a']\nwrites = ['a']"), Code::InvalidPolicy, Some(2)),
        (
            rule("mine", "command = ['make']").replace("[[rule.m", "action = 'allow'\n[[rule.m"),
            Code::InvalidToml,
            Some(6),
        ),
        (rule("mine", "env = ['CI']"), Code::InvalidPolicy, Some(2)),
        (rule("mine", "command = ['make']").repeat(2), Code::InvalidPolicy, Some(9)),
        (wrong_example, Code::InvalidPolicy, Some(7)),
    ];
    for (text, code, line) in cases {
        let scene = with_policy(text.as_str());
        scene.write(format!("{HOME}/policy/other.toml"), rule("other", "command = ['terraform']"));
        let problems = guard::policy_problems(&scene.store(), PROJECT.as_ref());
        assert_eq!(
            problems.iter().map(|problem| (problem.code, problem.line)).collect::<Vec<_>>(),
            [(code, line)],
            "{text}"
        );
        let everyday = scene.explain("git commit -m x");
        assert_eq!(everyday.verdict, Verdict::Allow);
        assert!(everyday.message.contains("policy/mine.toml"));
        assert_eq!(scene.denies("git commit -n; terraform apply"), ["skip-hooks-by-flag", "other"]);
        assert_eq!(scene.denies("git push"), ["publish-under-broken-policy"]);
    }
}

#[test]
fn policy_that_is_no_readable_file_is_a_problem() {
    let nodes = [
        MemoryNode::Special,
        MemoryNode::Dir { mode: 0o755 },
        MemoryNode::Symlink { target: "gone".into() },
        MemoryNode::File { bytes: vec![b'#'; 2 << 20], mode: 0o644 },
        MemoryNode::File { bytes: Vec::new(), mode: 0 },
    ];
    for node in nodes {
        for path in [format!("{HOME}/policy/a.toml"), format!("{PROJECT}/.mosaic/policy.toml")] {
            let scene = Scene::bare();
            scene.fs.insert(&path, node.clone());
            assert_eq!(scene.explain("ls").problems[0].path, Some(path.into()));
        }
    }
}

#[test]
fn policy_may_come_from_any_editor() {
    let text = format!("\u{feff}{}", rule("mine", "command = ['make']").replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        let scene = with_policy(bytes);
        scene.write(format!("{HOME}/policy/._mine.toml"), "\0");
        assert_eq!((scene.denies("make"), scene.explain("ls").problems), (vec!["mine".to_owned()], vec![]));
    }
}
