import assert from "node:assert/strict";
import { test } from "node:test";
import { addFile, PAGE, pane, typeAtEnd, useBrowser, verdictOn } from "./browser.mjs";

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

test("an ask names its pack and who can ask, and a rescue says what the page cannot know", async (t) => {
  const page = await open(t, PAGE, { view: "guard" });
  assert.match(
    await verdictOn(page, "git reset --hard && npm publish"),
    /^Asks first\s+Claude.* can ask you.*from the pack acme.*A person approves.*Rescue.*cannot know/s,
  );
  await pane(page, "Guard").getByRole("button", { name: "packs/acme/policy/releases.toml" }).click();
  assert.equal(await page.locator(".editor .cm-activeLine").innerText(), 'id = "ask-before-release"');
  await page.getByRole("checkbox", { name: "acme" }).uncheck();
  assert.match(await page.locator(".verdict").innerText(), /^Allowed.*mosaic rescue restore/s);
});
