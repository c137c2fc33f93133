import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addFile, PAGE, pane, typeAtEnd, useBrowser, userWith, verdictOn } from "./browser.mjs";

const open = useBrowser();

test("a denial shows its rule and its gate, and a mention of the flag is allowed", async (t) => {
  const page = await open(t, PAGE, { view: "guard" });
  assert.match(await verdictOn(page, 'git commit -m "never use --no-verify"'), /^Allowed/);
  assert.match(
    await verdictOn(page, "git commit --no-verify -m x"),
    /^Denied.*Rule\s+\S+ built in.*gate:no-bypass CONSTITUTION\.md:\d+\s+Never skip/s,
  );
  await pane(page, "Guard").getByRole("button", { name: "CONSTITUTION.md" }).click();
  assert.match(await page.locator(".editor .cm-activeLine").innerText(), /^- \*\*gate:no-bypass\*\*/);
});

test("the verdict follows the policy as it is edited", async (t) => {
  const page = await open(t, PAGE, { view: "guard" });
  assert.match(await verdictOn(page, "git push origin main"), /^Denied.*policy\/no-direct-push\.toml:\d+/s);
  await page.getByRole("button", { name: "Remove" }).click();
  assert.match(await page.locator(".verdict").innerText(), /^Allowed/);

  assert.match(await verdictOn(page, "terraform apply"), /^Allowed/);
  await addFile(page, "policy/deploys.toml");
  assert.match(await page.locator(".verdict").innerText(), /^Denied.*no-manual-deploy.*gate:pipeline/s);

  await typeAtEnd(page, "broken = ");
  assert.match(await pane(page, "Guard").locator(".callout").innerText(), /^policy\/deploys\.toml:9/);
});

test("the page and the command agree on each verdict in a project", async (t) => {
  const user = userWith({});
  const project = join(user.folder, "project");
  mkdirSync(project);
  const page = await open(t, user.preview(), { view: "guard" });
  for (const [command, expected] of [
    ["rm -rf *", "Allowed"],
    ["rm -rf ../.config", "Denied"],
    ["rm ~/.config/mosaic/templates/*", "Denied"],
    ["rm ~/.config/mosaic/nothing/*", "Allowed"],
    ["git push --force origin main", "Denied"],
  ]) {
    const { status } = user.run(["guard", "explain", "--", command], {}, project);
    const shown = (await verdictOn(page, command)).split(/\s/)[0];
    assert.deepEqual([["Allowed", "Denied"][status], shown], [expected, expected], command);
  }
});

test("once a home is chosen, its policy judges", async (t) => {
  const rule =
    'id = "mine"\ngate = "pipeline"\nreason = "No."\ninstead = "Wait."\nmatch = [{ command = ["ship"] }]';
  const user = userWith({ "policy/mine.toml": `[[rule]]\n${rule}\n` });
  const page = await open(t, PAGE, { view: "upgrade" });
  await page.locator("input[type=file]").setInputFiles(user.home);
  await page.getByText("Copy of mosaic").waitFor();
  await page.getByRole("link", { name: "Guard" }).click();
  assert.match(await verdictOn(page, "ship it"), /^Denied.*policy\/mine\.toml/s);
  assert.match(await verdictOn(page, "git push origin main"), /^Allowed/);
});
