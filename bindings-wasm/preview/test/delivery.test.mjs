import assert from "node:assert/strict";
import { test } from "node:test";
import { addFile, copyContract, editor, goTo, pane, useBrowser } from "./browser.mjs";

const open = useBrowser();

test("a pack's prose, scoped instruction and skill come and go with its scope", async (t) => {
  const page = await open(t);
  assert.match(await copyContract(page), /<mosaic-policy pack="acme"/);
  assert.match(await page.locator(".scoped").innerText(), /migrations from the pack acme.*db\/migrations/);
  await page.locator(".scoped").getByRole("button").click();
  assert.match(
    await pane(page, "Editor").innerText(),
    /Read-only\s+The pack acme owns.*Never edit a migration/s,
  );

  await page.getByRole("checkbox", { name: "acme" }).uncheck();
  assert.doesNotMatch(await copyContract(page), /acme/);
  await goTo(page, "Delivery");
  assert.doesNotMatch(await page.locator(".items").innerText(), /acme/);
  await page.getByRole("checkbox", { name: "acme" }).check();
  assert.match(await page.locator(".items").innerText(), /skill release-notes from the pack acme/);
});

test("a new skill gets its cost, its fit and its findings as it is typed", async (t) => {
  const page = await open(t);
  const total = async () =>
    Number(/[\d,]+/.exec(await page.locator(".total").innerText())[0].replace(",", ""));
  const before = await total();
  await goTo(page, "Delivery");
  await addFile(page, "skills/deploy/SKILL.md");
  const write = async (text) => {
    await editor(page).press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  };
  await write("---\nnever ends\n");
  await pane(page, "Editor").getByText("the front matter is broken").waitFor();
  await write(`---\ndescription: ${"Deploy. ".repeat(50)}\nmodel: opus\n---\nShip it.\n`);
  assert.match(
    await page.locator(".item", { hasText: "deploy" }).innerText(),
    /up to ~10\d tokens per request.*Codex.*: arrives without model/s,
  );
  await goTo(page, "Contract");
  assert.ok((await total()) - before >= 100);
});
