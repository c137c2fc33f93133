//! Seeded properties: policy only tightens, and no input panics or does more than linear work.
#![allow(unsafe_code, reason = "work is measured by counting allocations")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fastrand::Rng;

use crate::corpus;
use crate::policy::rule;
use crate::scene::{HOME, PROJECT, Scene, rules};

thread_local!(static ALLOCATED: Cell<usize> = const { Cell::new(0) });

/// Counts the bytes that a thread allocates: a measure of work that owes nothing to the guard's own budget.
struct Counting;

// SAFETY: it only passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const TOKENS: &[&str] = &[
    " ",
    "\n",
    ";",
    ";;",
    "&",
    "&&",
    "|",
    "(",
    ")",
    "((",
    "))",
    "{ ",
    " }",
    "{a,b}",
    "$(",
    "$((",
    "${",
    "${a:-",
    "}",
    "`",
    "'",
    "\"",
    "$'",
    "\\",
    "#",
    "<",
    ">",
    "<<",
    "<<E\n",
    "\nE\n",
    "<<<",
    "<(",
    "=",
    "=(",
    "[[ ",
    " ]]",
    "*",
    "~",
    "é",
    "\0",
    "$@",
    "$a",
    "if ",
    "fi ",
    "for a in ",
    "do ",
    "done ",
    "case a in ",
    "esac ",
    "f()",
    "f ",
    "function ",
    "time ",
    "eval ",
    "sh -c ",
    "env ",
    "xargs ",
    "find ",
    "-exec ",
    "git ",
    "push ",
    "-c ",
    "--",
    "-",
    "printf %",
    "cd ",
    "..",
    "/",
    "rm ",
    "cp ",
    "shift ",
    "config ",
    "checkout ",
    "reset --hard ",
    "grep -r ",
];

fn mutate(random: &mut Rng, text: &str, tokens: &[&str]) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..8) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..4));
        text.replace_range(start..end, random.choice(tokens).unwrap());
    }
    text
}

fn random_policy(random: &mut Rng) -> String {
    let conditions = [
        "command = ['git commit', 'git push']",
        "command = ['*']\nunless-option = ['--no-verify', '-f']",
        "command = ['gh']\nunless-argument = ['*']",
        "push-to = 'protected'",
        "changes = ['policy']",
        "writes = ['*']",
        "reads = ['*']\nunless-path = ['*']",
        "env = ['HUSKY=*']",
        "allow = true",
        "",
    ];
    let ids = ["skip-hooks-by-flag", "rewrite-protected-branch", "change-policy", "mine"];
    let headers = ["", "protected-branches = []\n", "protected-branches = ['*']\n", "format = 9\n"];
    let mut text = random.choice(headers).unwrap().to_owned();
    for _ in 0..random.usize(..4) {
        text += &rule(random.choice(ids).unwrap(), random.choice(conditions).unwrap());
    }
    if random.usize(..4) == 0 { mutate(random, &text, &["[", "'", "\n", "=", "é"]) } else { text }
}

#[test]
fn adding_policy_never_lifts_a_denial() {
    let mut random = Rng::with_seed(1);
    let cases = corpus::cases("");
    let files = [
        format!("{HOME}/policy/b.toml"),
        format!("{HOME}/policy/a.toml"),
        format!("{PROJECT}/.mosaic/policy.toml"),
    ];
    for _ in 0..400 {
        let (scene, command) = (Scene::bare(), &random.choice(&cases).unwrap().command);
        let mut before = scene.denies(command);
        for file in &files {
            let policy = random_policy(&mut random);
            scene.write(file, policy.as_str());
            let after = scene.denies(command);
            assert!(before.iter().all(|rule| after.contains(rule)), "{command}\n{policy}");
            before = after;
        }
    }
}

#[test]
fn no_input_panics_or_hides_an_earlier_line() {
    let (scene, mut random) = (Scene::bare(), Rng::with_seed(2));
    for case in corpus::cases("") {
        for seed in [case.command.as_str(), case.command.as_str(), ""] {
            let command = format!("git commit -nm x\n{}", mutate(&mut random, seed, TOKENS));
            assert!(scene.denies(&command).contains(&"skip-hooks-by-flag".into()), "{command:?}");
        }
    }
}

fn work(scene: &Scene, command: &str) -> usize {
    let before = ALLOCATED.get();
    scene.denies(command);
    ALLOCATED.get() - before
}

#[test]
fn work_grows_no_faster_than_the_input() {
    let scene = Scene::bare();
    let shapes = [
        "(",
        "$(",
        "((a ",
        "${a:-",
        "case a in a) ",
        "`\\`",
        "<<E ",
        "a ",
        "a;",
        "a|",
        "a=b;(:);",
        "eval ",
        "cd a;rm b;",
        "echo a>>f;",
        "git push a b;",
        "git -c a=b ",
        "f(){ a;};f;",
        "a{b,c}",
        "w a b;",
        "if a;then git switch b;else c;fi;",
        "echo a|while read b;do c;done;",
        "rm ../*/*;",
        "mv a b;rm -r b;",
        "git stash;git stash drop;",
        "find . -name a|xargs cat;",
        "cat a|wc>b;",
        "cat <<E\n$(a)\nE\n",
    ];
    let mut random = Rng::with_seed(3);
    let random_shapes: Vec<_> = (0..60).map(|_| mutate(&mut random, "", TOKENS)).collect();
    for shape in shapes.into_iter().chain(random_shapes.iter().map(String::as_str)) {
        let [small, large] = [200, 800].map(|times| work(&scene, &shape.repeat(times)));
        assert!(large <= small * 5, "{shape:?}: {small} then {large}");
    }
}

#[test]
fn short_commands_that_would_explode_are_cut_off() {
    let scene = Scene::bare();
    let calls: String = (0..25).map(|n| format!("f{n}() {{ f{0}; f{0}; }};", n + 1)).collect();
    let bombs = [
        format!("a=x;{}", "a=$a$a;".repeat(200)),
        format!("echo x>f;{}", "cat f f>g;cat g g>f;".repeat(40)),
        format!("{}:{}", "for a in 1 2 3 4 5 6;do ".repeat(20), ";done".repeat(20)),
        format!("{calls}f0"),
        format!("echo {}", "{a,b}".repeat(60)),
    ];
    for bomb in bombs {
        assert!(work(&scene, &bomb) < 100 << 20, "{bomb}");
        assert!(!scene.denies(&format!("{bomb}; git push -f")).is_empty(), "{bomb}");
    }
}

/// The WASM module has a 1 MiB stack, and uses less of it than an unoptimised native build does.
#[test]
fn deep_nesting_is_denied_within_a_small_stack() {
    let check = || {
        let scene = Scene::bare();
        for opener in [
            "(",
            "$(",
            "\"$(",
            "${a:-",
            "{ ",
            "if ",
            "f() ",
            "a=(",
            "@($(",
            "env ",
            "eval ",
            "<(",
            "for a do ",
            "repeat 1 ",
            "while ",
            "case a in a) ",
        ] {
            assert_eq!(scene.denies(&format!("{}:", opener.repeat(5000))), ["too-complex"], "{opener}");
        }
        assert_eq!(scene.denies("git -c alias.a=a a"), ["too-complex"]);
        assert_eq!(scene.denies("echo 'sh f' > f; sh f"), ["too-complex"]);
        assert!(scene.denies(&format!("{}:{}", "echo \"$(".repeat(20), ")\"".repeat(20))).is_empty());
    };
    std::thread::Builder::new().stack_size(768 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn long_ordinary_commands_are_followed_to_the_end() {
    let scene = Scene::bare();
    let document = format!("cat > big.lisp <<'EOF'\n{}EOF\n", "((( it's `a` $(b\n".repeat(100_000));
    let script: String =
        (0..3000).map(|n| format!("cp src/{n}.txt out/ && echo \"$(date) {n}\" >> log\n")).collect();
    for long in [document, script] {
        assert_eq!(scene.denies(&format!("{long}git push -f")), ["force-push-without-lease"]);
    }
}

/// The hook parses a large policy only where a file's outline says that it may matter, and `explain` parses all of it.
#[test]
fn an_outline_hides_no_rule() {
    let conditions = [
        "command = ['make', \"git commit\"]",
        "command = [\n  'gh pr merge',\n  'g?t *',\n]\nunless-option = ['-h']",
        "command = []\noption = ['-m']",
        "option = ['--force']",
        "writes = [\n'*.txt']",
        "writes = []\nenv = ['A=*']",
        "reads = ['.env']",
        "push-to = 'protected'",
        "\"command\" = ['ls']",
        "command = ['l\\u0073', \"m\\u0061ke\"] # ]",
    ];
    let commands =
        ["make", "git commit -m x", "A=1 ls --force", "touch a.txt", "cat .env", "$X pr merge 1", "git push"];
    let marks = [
        " ",
        "\n",
        "#",
        "\"",
        "'",
        "\"\"\"",
        "[",
        "]",
        "\t",
        ",",
        "[[rule.match]]\n",
        "match = [{command = ['ls']}]\n",
    ];
    let scene = Scene::bare();
    scene.write(format!("{HOME}/policy/a.toml"), format!("#{:5000}", ""));
    let mut random = Rng::with_seed(4);
    let mut denied = 0;
    for _ in 0..600 {
        let mut policy: String = ["a", "b"].map(|id| rule(id, random.choice(conditions).unwrap())).concat();
        if random.bool() {
            let at = random.usize(..policy.len());
            policy.insert_str(at, random.choice(marks).unwrap());
        }
        scene.write(format!("{HOME}/policy/b.toml"), policy.as_str());
        let command = random.choice(commands).unwrap();
        let expected = rules(&scene.explain(command));
        assert_eq!(scene.denies(command), expected, "{command}\n{policy}");
        denied += usize::from(!expected.is_empty());
    }
    assert!(denied > 100, "{denied}");
}

#[test]
fn rules_about_other_commands_are_not_parsed_for_an_everyday_call() {
    let scene = Scene::bare();
    let mut size = 0;
    for file in 0..100 {
        let text: String =
            (0..10).map(|n| rule(&format!("r{n}"), &format!("command = ['git task{file}-{n}']"))).collect();
        size += text.len();
        scene.write(format!("{HOME}/policy/{file}.toml"), text);
    }
    let [everyday, denied] =
        ["git add -A && git commit -m x", "git task99-9"].map(|command| work(&scene, command));
    assert!(everyday < 15 * size && everyday * 10 < denied, "{everyday} and {denied} for {size}");
    assert_eq!(scene.denies("git task99-9"), ["r9"]);
}
