//! A selector or a mask that hid too much would weaken every fixture that uses it, so they have tests too.

use anyhow::Result;
use mosaic_conformance::mask::Mask;
use mosaic_conformance::select::Selector;
use serde_json::{Value, json};

fn select(selector: &str) -> Result<Value> {
    let reply = json!({
        "steps": [
            { "path": "a.md", "kind": "add", "savedAs": null },
            { "path": "b.md", "kind": "remove", "savedAs": "saved/b.md" },
            { "path": "c.toml", "kind": "replace", "savedAs": null },
        ],
        "args": ["-c", "model=x"],
        "files": { "x/contract.md": "One.\nTwo.\n", "x/hooks.json": "{}" },
        "text": "One.\nTwo.\nThree.",
        "output": "{\"inner\": [1, 2]}",
    });
    Selector::parse(selector)?.require(&reply)
}

#[test]
fn selectors_pick_what_they_name() -> Result<()> {
    for (selector, expected) in [
        ("steps.path", json!(["a.md", "b.md", "c.toml"])),
        ("steps.1.kind", json!("remove")),
        ("steps[path=b.md].kind", json!(["remove"])),
        ("steps[path=b].kind", json!([])),
        ("steps[kind=add|replace].path", json!(["a.md", "c.toml"])),
        ("steps[kind!=add][path~.md].path", json!(["b.md"])),
        ("steps[savedAs!=null].0.{path,kind}", json!({ "path": "b.md", "kind": "remove" })),
        ("args[!~=]", json!(["-c"])),
        ("files[~contract]", json!({ "x/contract.md": "One.\nTwo.\n" })),
        ("text[~T]", json!("Two.\nThree.")),
        ("output.inner.1", json!(2)),
    ] {
        assert_eq!(select(selector)?, expected, "{selector}");
    }
    Ok(())
}

#[test]
fn a_mistake_in_a_selector_is_an_error() {
    for (selector, cause) in [
        ("stesp", "no field `stesp`"),
        ("steps[knid=add]", "no field `knid`"),
        ("steps.{path,knid}", "no field `knid`"),
        ("steps[kind]", "a filter needs"),
        ("steps[kind=add", "not closed"),
        ("steps.{path", "not closed"),
        ("steps.", "name is missing"),
        ("steps}", "unexpected `}`"),
        ("text[kind=add]", "only a list"),
        ("text.inner", "not JSON"),
    ] {
        let error = format!("{:#}", select(selector).expect_err(selector));
        assert!(error.contains(cause), "{selector}: {error}");
    }
}

#[test]
fn a_masked_contract_keeps_its_layers_and_the_text_around_it() {
    let text = "Before.\n<mosaic-contract harness=\"pi\" home=\"~\">\nA preamble\nof two lines.\n\
                <mosaic-policy file=\"a.md\" effect=\"x\">\nOne.\n<b>\n</mosaic-policy>\nA remark.\n\
                </mosaic-contract>\nAfter.";
    let masked = "Before.\n{contract for pi}\n{preamble}\n{a.md} One.\n<b>\n{end of contract}\nAfter.";
    assert_eq!(Mask::Contract.apply(text), masked);
    let cut_off = text.split("</mosaic-contract>").next().unwrap();
    assert!(!Mask::Contract.apply(cut_off).contains("{end of contract}"));
}

#[test]
fn a_masked_hook_keeps_its_call() {
    let hook = |call| format!("/bin/sh -c ': mosaic-hook; \"$@\"' sh 'It is gone.' /bin/mosaic {call}");
    let text = format!("[{}, mine, {}]", hook("guard"), hook("hook"));
    let masked = "[{hook script} /bin/mosaic guard, mine, {hook script} /bin/mosaic hook]";
    assert_eq!(Mask::HookScript.apply(&text), masked);
}
