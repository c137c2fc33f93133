import assert from "node:assert/strict";
import { test } from "node:test";
import {
  addFile,
  copyContract,
  download,
  editor,
  openFile,
  pane,
  pickHarness,
  typeAtEnd,
  useBrowser,
  userWith,
  writeTree,
} from "./browser.mjs";

const open = useBrowser();

test("typing in an overlay changes the contract and its cost, and undo takes it back", async (t) => {
  const page = await open(t);
  const before = await copyContract(page);
  const cost = await page.locator(".total").innerText();
  await openFile(page, "SOUL.local.md");
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.type("- Answer in haiku.");

  await pane(page, "Contract").locator(".kind-persona.marked", { hasText: "- Answer in haiku." }).waitFor();
  assert.equal(
    await copyContract(page),
    before.replace("proves a fix.\n", "proves a fix.\n- Answer in haiku.\n"),
  );
  assert.notEqual(await page.locator(".total").innerText(), cost);

  await openFile(page, "USER.md");
  await openFile(page, "SOUL.local.md");
  for (const _ of "- Answer in haiku.") await editor(page).press("ControlOrMeta+z");
  assert.equal(await copyContract(page), before);
});

test("the contract equals the command's for every harness, before an edit and after downloading it", async (t) => {
  const user = userWith({
    "USER.md": Buffer.from("\uFEFF# Profile\r\n\r\nZoë writes 日本語 🙂\r\n", "utf16le"),
    "SOUL.local.md": "\uFEFFNo final newline, a\ttab and </mosaic-persona>",
    "USER.local.md": " \n",
    "policy/b.md": "Second.\n",
    "policy/a.md": "First.\n",
    "guides/MEMORY.local.md": "Named only.\n",
  });
  const page = await open(t, user.preview());
  const harnesses = user.harnesses();
  const compare = async () => {
    for (const harness of harnesses) {
      await pickHarness(page, harness);
      assert.equal(await copyContract(page), user.mosaic("compose-contract", harness), harness);
    }
  };
  await compare();

  await addFile(page, "STANDARDS.local.md");
  await page.keyboard.insertText("Écrivez des tests.");
  const { files } = await download(page);
  assert.deepEqual(Object.keys(files), ["STANDARDS.local.md"]);
  writeTree(user.home, files);
  assert.match(user.mosaic("compose-contract", "pi"), /Écrivez des tests/);
  await compare();
});

test("a line of the contract leads to its source, which is read-only if it is the framework's", async (t) => {
  const page = await open(t);
  const before = await copyContract(page);
  await openFile(page, "CONSTITUTION.md");
  await openFile(page, "policy/no-direct-push.toml");
  await pane(page, "Contract").getByText("Precedence").click();
  assert.equal(await pane(page, "Editor").getByRole("heading", { level: 2 }).innerText(), "CONSTITUTION.md");
  assert.equal(await page.locator(".editor .cm-activeLine").innerText(), "## Precedence");

  await page.keyboard.type("loosened");
  assert.doesNotMatch(await editor(page).innerText(), /loosened/);
  assert.match(await pane(page, "Editor").innerText(), /Read-only\s+The constitution is law/);
  assert.equal(await copyContract(page), before);

  await page.getByRole("button", { name: "Write in policy/my-rules.md" }).click();
  await page.keyboard.type("Mine.");
  assert.match(await copyContract(page), /file="policy\/my-rules.md" effect="can only tighten">\nMine.\n/);
});

test("the line that names a guide overlay leads to it, and back", async (t) => {
  const page = await open(t);
  for (const name of ["A", "B"]) {
    await addFile(page, `guides/${name}.local.md`);
    await page.keyboard.insertText(`Overlay ${name}.`);
  }
  await pane(page, "Contract").locator(".marked", { hasText: "- guides/B.local.md" }).waitFor();
  await pane(page, "Contract").getByText("guides/A.local.md").click();
  assert.equal(await editor(page).innerText(), "Overlay A.");
});

test("the keys for finding reach text that is far off screen, in the contract and in the editor", async (t) => {
  const page = await open(t);
  await typeAtEnd(page, `${"Filler.\n".repeat(400)}A needle.\n${"Filler.\n".repeat(400)}`);
  const findIn = async (name) => {
    assert.equal(await pane(page, name).getByText("needle").count(), 0);
    await page.keyboard.press("ControlOrMeta+f");
    await page.keyboard.type("needle");
    await page.keyboard.press("Enter");
    await pane(page, name).locator(".cm-searchMatch-selected", { hasText: "needle" }).waitFor();
  };
  await openFile(page, "CONSTITUTION.md");
  await findIn("Contract");
  await openFile(page, "SOUL.md");
  await editor(page).press("ControlOrMeta+Home");
  await findIn("Editor");
});

test("a tap leads to the source of the line that was tapped", async (t) => {
  const page = await open(t, undefined, { hasTouch: true });
  await openFile(page, "CONSTITUTION.md");
  await pane(page, "Contract").getByText("Precedence").tap();
  await page.locator(".editor .cm-activeLine").getByText("Precedence").waitFor();
});

test("undoing a removal keeps a file that has taken the name since", async (t) => {
  const page = await open(t);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await openFile(page, "USER.md");
  await page.getByRole("button", { name: "Remove" }).click();
  await addFile(page, "USER.md");
  await typeAtEnd(page, "Newer text.");
  await page.getByRole("button", { name: "Undo" }).click();
  assert.match(await editor(page).innerText(), /Newer text/);
});

test("a file can be added, removed and brought back, and a useless name is refused", async (t) => {
  const page = await open(t);
  await addFile(page, "CONSTITUTION.local.md");
  assert.match(await page.getByRole("alert").innerText(), /no agent would be given.*policy\/NAME\.md/s);
  await page.getByRole("button", { name: "policy/human-merges.md" }).click();
  const added = await copyContract(page);
  assert.match(added, /Only a person merges/);

  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  assert.equal(await copyContract(page), added);
  await page.getByRole("button", { name: "Remove" }).click();
  assert.doesNotMatch(await copyContract(page), /Only a person merges/);
});

test("a finding stands at its line, and goes when it is fixed", async (t) => {
  const page = await open(t);
  await page.getByText("No findings").waitFor();
  await openFile(page, "SOUL.local.md");
  await typeAtEnd(page, "See @./style.md");
  assert.equal(await page.locator(".cm-line:has(.cm-lintRange)").innerText(), "See @./style.md");

  await openFile(page, "USER.md");
  await page.getByRole("button", { name: "SOUL.local.md:6" }).click();
  assert.equal(await page.locator(".editor .cm-activeLine").innerText(), "See @./style.md");
  await page.keyboard.press("Shift+End");
  await page.keyboard.press("Delete");
  await page.getByText("No findings").waitFor();
  assert.equal(await page.locator(".cm-lintRange").count(), 0);
});

test("the bar is drawn against the home's budget, and a layer over the limit is refused by name", async (t) => {
  const page = await open(t, userWith({ "mosaic.toml": "[budget]\ntokens = 1000\n" }).preview());
  assert.match(await page.locator(".total").innerText(), /of 1,000 tokens, over budget/);
  await page.getByText("over the budget of 1000 tokens").waitFor();

  await typeAtEnd(page, `${"word ".repeat(200)}\n`.repeat(1100));
  assert.match(await pane(page, "Contract").innerText(), /SOUL\.md\s+this file is over the limit of 1 MiB/);
  await page.keyboard.press("ControlOrMeta+z");
  assert.match(await copyContract(page), /<mosaic-persona file="SOUL.md">/);
});
