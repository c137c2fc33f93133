//! Follows `docs/rescue.md`, after an agent has discarded work twice.

use std::fs;

use crate::packs::Laptop;
use crate::pages::Page;

const TWO_MISTAKES: &str = r#"
agent() {
  printf '{"tool_name": "Bash", "tool_input": {"command": "%s"}}' "$*" | mosaic guard --harness claude
  "$@"
}
git init -q shop && cd shop && mkdir src notes
echo old | tee src/cart.rs src/main.rs && git add . && git commit -qm one
echo plan | tee notes/plan.md notes/scrap.md
agent rm -r notes
echo new | tee src/cart.rs src/main.rs
agent git reset --hard
"#;

#[test]
fn discarded_work_comes_back() {
    let mut page = Page::open("rescue");
    let laptop = Laptop::initialized();
    laptop.succeed(TWO_MISTAKES);
    let shell = |script: &str| laptop.shell(&format!("cd shop\n{script}"));
    let read = |path: &str| fs::read_to_string(laptop.0.user.join("shop").join(path)).ok();

    page.block("See what was saved").run(shell);
    assert_eq!(read("src/main.rs").unwrap(), "old\n");
    page.block("Put it back").run(shell);
    assert_eq!([read("src/cart.rs").unwrap(), read("src/main.rs").unwrap()], ["new\n"; 2]);
    page.block("Put it back").run(shell);
    assert_eq!([read("notes/plan.md"), read("notes/scrap.md")], [Some("plan\n".to_owned()), None]);
}
