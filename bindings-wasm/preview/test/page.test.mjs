import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import {
  addFile,
  copyContract,
  editor,
  goTo,
  openFile,
  PAGE,
  pane,
  servePage,
  useBrowser,
  userWith,
} from "./browser.mjs";

const open = useBrowser();

test("the page is under 3 MB", () => {
  const { size } = statSync(PAGE);
  assert.ok(size < 3_000_000, `${size} bytes; only an optimised build is that small`);
});

test("on a static host it asks for nothing but itself, and its policy would let it ask for nothing", async (t) => {
  const asked = [];
  const page = await open(t, await servePage(t, asked), { expectFaults: true });
  await editor(page).fill("![a picture](/picture.png)");
  assert.match(await copyContract(page), /a picture/);
  await page.getByRole("link", { name: "Guard" }).click();
  await page.getByRole("link", { name: "Upgrade" }).click();
  await page.getByRole("button", { name: "sample version 2" }).click();

  const outcomes = await page.evaluate(async () => {
    const image = Object.assign(new Image(), { src: "/image" });
    return (await Promise.allSettled([fetch("/fetch"), image.decode()])).map(({ status }) => status);
  });
  assert.deepEqual(outcomes, ["rejected", "rejected"]);
  assert.deepEqual(asked, ["/preview.html"]);
});

test("markup in a layer, a rule, a pattern, a command or a file name stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const text = `</script><script>alert(1)</script><!--<script> ${markup} $& %SCRIPT% \u2028`;
  const user = userWith({
    "SOUL.md": `${text}\nSee @./${markup}\n`,
    "STANDARDS.md": text,
    [`policy/${markup}.md`]: "Named in markup.\n",
    "instructions/a.md": `---\npaths: ["${markup}"]\n---\nScoped.\n`,
    "policy/r.toml": `[[rule]]\nid = "r"\ngate = "review"\nreason = "${markup}"\ninstead = "${markup}"\nmatch = [{ command = ["ls"] }]\n`,
  });
  const page = await open(t, user.preview());
  const shows = async (name) => assert.ok((await pane(page, name).innerText()).includes(markup), name);
  assert.equal(await copyContract(page), user.mosaic("compose-contract", "claude"));
  for (const name of ["Files", "Editor", "Contract"]) await shows(name);
  await openFile(page, `policy/${markup}.md`);
  await addFile(page, `policy/${markup}2.md`);
  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByText(`Removed policy/${markup}2.md`).waitFor();

  await goTo(page, "Delivery");
  await shows("Delivery");
  await goTo(page, "Guard");
  await page.getByLabel("Command").fill(`ls '${markup}'`);
  await shows("Guard");
  await page.getByRole("link", { name: "Upgrade" }).click();
  await pane(page, "Replaced").getByText("STANDARDS.md", { exact: true }).click();
  await pane(page, "Replaced").getByText(markup).waitFor();
  assert.equal(await page.locator("img[onerror]").count(), 0);
  assert.equal(await page.locator("script").count(), 4);
});

test("it keeps the licence notices of what it bundles", async (t) => {
  const page = await open(t);
  await page.getByRole("button", { name: "About this page" }).click();
  const notices = await page.locator(".licences").innerText();
  for (const name of ["@codemirror/view", "fflate", "serde_json", "wasm-bindgen"]) {
    assert.match(notices, new RegExp(`^== .*${name}.*\\n\\n[^=]*Permission is hereby granted`, "m"));
  }
});
