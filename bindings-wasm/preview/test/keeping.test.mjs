// Nothing that the user does in the page, or with what it gives them, loses a file.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addFile, download, editor, openFile, pane, typeAtEnd, useBrowser, userWith } from "./browser.mjs";

const open = useBrowser();
const text = (bytes) => Buffer.from(bytes).toString();
const listed = (page) => pane(page, "Files").locator(".file .name").allInnerTexts();

test("a double click removes one file, and the keys for undoing bring it back", async (t) => {
  const page = await open(t);
  await openFile(page, "SOUL.md");
  await typeAtEnd(page, "An edit that stays.");
  await openFile(page, "USER.md");
  const before = await listed(page);
  await page.getByRole("button", { name: "Remove" }).dblclick();
  assert.deepEqual(
    await listed(page),
    before.filter((name) => name !== "USER.md"),
  );
  await page.keyboard.press("ControlOrMeta+z");
  assert.deepEqual(await listed(page), before);
  await openFile(page, "SOUL.md");
  assert.match(await editor(page).innerText(), /An edit that stays/);
});

test("an archive keeps line ends, carries a change back, and names what to delete", async (t) => {
  const user = userWith({ "USER.md": "One.\r\nTwo.\r\n", "policy/old.md": "Old.\n" });
  const page = await open(t, user.preview());
  await openFile(page, "USER.md");
  await typeAtEnd(page, "Three.\n");
  assert.equal(text((await download(page)).files["USER.md"]), "One.\r\nTwo.\r\nThree.\r\n");

  await editor(page).press("ControlOrMeta+z");
  await openFile(page, "policy/old.md");
  await page.getByRole("button", { name: "Remove" }).click();
  const { files, said } = await download(page);
  assert.deepEqual(Object.keys(files), ["USER.md"]);
  assert.equal(text(files["USER.md"]), "One.\r\nTwo.\r\n");
  assert.match(said, /unzip -o .*Delete these there yourself:\s+policy\/old\.md/s);
});

test("an archive from the sample holds only what was changed, and replaces nothing", async (t) => {
  const page = await open(t);
  await addFile(page, "STANDARDS.local.md");
  await typeAtEnd(page, "Mine.");
  await addFile(page, "skills/mine/SKILL.md");
  await page.getByRole("checkbox", { name: "acme" }).uncheck();
  const { files, said } = await download(page);
  assert.deepEqual(Object.keys(files), ["STANDARDS.local.md", "skills/mine/SKILL.md"]);
  assert.match(said, /unzip -n /);
});

test("a layer in a wrong encoding gives its error, the plan, and a way to mend it", async (t) => {
  const user = userWith({ "USER.md": Buffer.from("Zo\xeb\n", "latin1") });
  const page = await open(t, user.preview());
  assert.match(await pane(page, "Contract").innerText(), /USER\.md:1.*not UTF-8/s);
  await page.getByRole("link", { name: "Upgrade" }).click();
  assert.match(await pane(page, "Plan").innerText(), /no contract is shown/i);
  await page.getByRole("link", { name: "Contract" }).click();
  await openFile(page, "USER.md");
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText("Zoë\n");
  assert.equal(text((await download(page)).files["USER.md"]), "Zoë\n");
});
