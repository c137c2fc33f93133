import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { editor, goTo, openFile, PAGE, pane, typeAtEnd, useBrowser } from "./browser.mjs";

const open = useBrowser();

const DESKTOP = { width: 1440, height: 900 };
const PHONE = { width: 360, height: 740 };

async function audit(page, state) {
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  assert.deepEqual(found, [], state);
  assert.ok(
    await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    `${state} is too wide`,
  );
}

for (const [colorScheme, viewport] of [
  ["light", DESKTOP],
  ["dark", DESKTOP],
  ["light", PHONE],
]) {
  test(`axe finds nothing in any view, ${colorScheme} and ${viewport.width} pixels wide`, async (t) => {
    const page = await open(t, PAGE, { colorScheme, viewport });
    await page.evaluate(axe.source);
    await typeAtEnd(page, "See @./style.md");
    await audit(page, "the contract, with a finding");
    await openFile(page, "CONSTITUTION.md");
    await page.keyboard.press("ControlOrMeta+f");
    await audit(page, "a framework file, and a search");
    await page.getByRole("button", { name: "Add file" }).click();
    await audit(page, "adding a file");
    await page.keyboard.press("Escape");
    await goTo(page, "Delivery");
    await audit(page, "what each harness gets");
    await goTo(page, "Guard");
    await page.getByRole("heading", { name: "Denied" }).waitFor();
    await audit(page, "a denial");
    await page.getByRole("link", { name: "Upgrade" }).click();
    await page.getByRole("button", { name: "sample version 2" }).waitFor();
    await audit(page, "choosing a home");
    await page.getByRole("button", { name: "sample version 2" }).click();
    await pane(page, "Replaced").getByText("AGENTS.md", { exact: true }).click();
    await audit(page, "a plan");
  });
}

test("the keyboard alone opens a file, edits it, changes the harness and follows a line to its source", async (t) => {
  const page = await open(t);
  const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
  const tabTo = async (target) => {
    for (let presses = 0; !(await hasFocus(target)); presses++) {
      assert.ok(presses < 40, `Tab never reaches ${target}`);
      await page.keyboard.press("Tab");
    }
  };
  const file = pane(page, "Files").getByTitle("USER.md", { exact: true });
  await tabTo(file);
  await page.keyboard.press("Enter");
  assert.ok(await hasFocus(file));
  await tabTo(editor(page));
  await page.keyboard.type("Typed. ");
  await pane(page, "Contract").getByText("Typed. # Profile").waitFor();

  await tabTo(page.getByRole("radio", { name: "Claude" }));
  await page.keyboard.press("ArrowRight");
  await pane(page, "Files").getByTitle("runtime/codex/RUNTIME.md").waitFor();
  await tabTo(pane(page, "Contract").getByRole("textbox"));
  for (const key of ["ControlOrMeta+End", "ArrowUp", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  assert.equal(await editor(page).getAttribute("aria-label"), "Text of TOOLS.md");
  assert.ok(await hasFocus(editor(page)));
});

test("Tab into the editor brings its cursor into view", async (t) => {
  const page = await open(t);
  await typeAtEnd(page, `${"Filler.\n".repeat(200)}The end.`);
  await page.keyboard.press("Shift+Tab");
  await page.locator(".editor .cm-scroller").evaluate((box) => box.scrollTo(0, 0));
  await editor(page).getByText("# Persona").waitFor();
  await page.keyboard.press("Tab");
  await page.waitForFunction(() => {
    const cursor = document.querySelector(".editor .cm-activeLine")?.getBoundingClientRect();
    const { top, bottom } = document.querySelector(".editor .cm-scroller").getBoundingClientRect();
    return cursor?.top >= top && cursor.bottom <= bottom + 1;
  });
});

test("on a phone the first screen says what the page is, and each control fits a finger", async (t) => {
  const page = await open(t, PAGE, { viewport: PHONE, hasTouch: true, isMobile: true });
  const { y, height } = await page.getByText("gives every AI coding agent the same rules").boundingBox();
  assert.ok(y + height < PHONE.height);
  for (const view of ["Guard", "Contract"]) {
    await goTo(page, view);
    const controls = page.locator("button:not(.link), nav a, label").filter({ visible: true });
    const heights = await controls.evaluateAll((all) =>
      all.map((one) => [one.offsetHeight, one.textContent]),
    );
    assert.ok(heights.length > 10);
    assert.deepEqual(
      heights.filter(([height]) => height < 44),
      [],
    );
  }
});

test("the theme follows the system until it is switched", async (t) => {
  const page = await open(t, PAGE, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.notEqual(await background(), "rgb(255, 255, 255)");
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  assert.equal(await background(), "rgb(255, 255, 255)");
});
