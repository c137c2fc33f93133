import assert from "node:assert/strict";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import {
  chooseFolder,
  newUser,
  PAGE,
  pane,
  planRows,
  rowsOf,
  servePage,
  useBrowser,
  writeTree,
} from "./browser.mjs";

const open = useBrowser();

const UNREAD = {
  "credentials.json": "SECRET",
  "credentials/token": "SECRET",
  "memory/deep/notes.md": "SECRET",
  "sources/repository/AGENTS.md": "SECRET",
  "gateway/key": "SECRET",
  "mosaic.local.toml": "# SECRET",
};
const VERSION_2 = {
  ".framework-version": "2\n",
  "AGENTS.md": "My old rules.\n",
  "SOUL.md": "My persona.\n",
  "defaults/AGENTS.md": "Stale.\n",
  "guides/MEMORY.md": Buffer.from([0xff, 0x00, 0xe9]),
  "guides/mine.md": "Mine.\n",
  ...UNREAD,
};

/** Runs in the page before its own script, and records every way in which it can reach a folder's content. */
function recordAccess() {
  window.touched = [];
  const spy = (owner, method, describe) => {
    const original = owner[method];
    owner[method] = function (...parameters) {
      window.touched.push(describe(this));
      return original.apply(this, parameters);
    };
  };
  for (const method of ["slice", "text", "arrayBuffer", "stream", "bytes"]) {
    spy(Blob.prototype, method, (blob) => blob.webkitRelativePath || blob.name || "");
  }
  spy(FileSystemDirectoryHandle.prototype, "values", (folder) => `${folder.name}/`);
  spy(FileSystemFileHandle.prototype, "getFile", (file) => file.name);
  const watch = (entry) => {
    spy(Object.getPrototypeOf(entry), "createReader", (folder) => `${folder.fullPath}/`);
    return entry;
  };
  const asEntry = DataTransferItem.prototype.webkitGetAsEntry;
  DataTransferItem.prototype.webkitGetAsEntry = function () {
    const entry = asEntry.call(this);
    return entry?.isDirectory ? watch(entry) : entry;
  };
}

const WAYS = {
  picked: chooseFolder,
  async dropped(page, folder) {
    const devtools = await page.context().newCDPSession(page);
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await devtools.send("Input.dispatchDragEvent", { type, x: 700, y: 450, data });
    }
  },
};

const dryRunRows = (user) => planRows(JSON.parse(user.mosaic("upgrade", "--dry-run", "--json")));

test("the sample migration shows each step's reason and diff, and the contract before and after", async (t) => {
  const page = await open(t, PAGE, { view: "upgrade" });
  await page.getByRole("button", { name: "sample version 2" }).click();
  assert.match(await pane(page, "Added").innerText(), /CONSTITUTION\.md\s+new in the framework/);
  assert.match(await pane(page, "Left alone").innerText(), /memory\/\s+private: never opened/);
  await pane(page, "Replaced").getByText("saved as AGENTS.md.pre-constitution.bak").click();
  await pane(page, "Replaced").locator(".removed", { hasText: "Use pnpm" }).waitFor();

  await page.getByRole("button", { name: "Saved" }).click();
  assert.ok((await rowsOf(page)).every((row) => row.includes(" saved as ")));

  const contract = pane(page, "Contract before and after");
  await contract.locator(".added", { hasText: "gate:mode" }).waitFor();
  await contract.getByRole("radio", { name: "Before" }).check();
  assert.match(await contract.innerText(), /Use pnpm/);
  assert.doesNotMatch(await contract.innerText(), /gate:mode/);
  await contract.getByRole("radio", { name: "After" }).check();
  await contract.getByRole("radio", { name: "Codex" }).check();
  assert.match(await contract.innerText(), /harness="codex".*gate:mode/s);
});

for (const [way, place] of [
  ["picked", "disk"],
  ["dropped", "disk"],
  ["dropped", "a host"],
]) {
  test(`on ${place}, a ${way} folder gets the command's plan, and nothing private is read or entered`, async (t) => {
    const user = newUser();
    writeTree(user.home, VERSION_2);
    const target = place === "disk" ? PAGE : await servePage(t);
    const page = await open(t, target, { view: "upgrade", prepare: recordAccess });
    await WAYS[way](page, user.home);
    assert.deepEqual(await rowsOf(page), dryRunRows(user));

    const touched = (await page.evaluate(() => window.touched)).join("\n");
    assert.match(touched, /SOUL\.md/);
    if (way === "dropped") assert.match(touched, /guides\/$/m);
    assert.doesNotMatch(
      touched,
      /credentials|token|memory|deep|notes|sources|repository|gateway|key|mine|local\.toml/,
    );
    assert.doesNotMatch(await page.locator("main").innerText(), /SECRET/);
  });
}

test("where the browser withholds a dropped folder, the page says to choose it, which works", async (t) => {
  // The folder is in the ~/.config of the user who runs the browser, which the browser protects.
  const home = join(homedir(), ".config/dropped-home");
  writeTree(home, VERSION_2);
  const page = await open(t, PAGE, { view: "upgrade" });
  await WAYS.dropped(page, home);
  await page.getByText("use “Choose a folder” instead").waitFor();
  await WAYS.picked(page, home);
  assert.ok((await rowsOf(page)).some((row) => row.startsWith("CONSTITUTION.md")));
});

test("what is not a home is refused in words", async (t) => {
  const { folder } = newUser();
  writeTree(folder, { "AGENTS.md": "A repository's rules.\n" });
  const page = await open(t, PAGE, { view: "upgrade" });
  await WAYS.dropped(page, folder);
  await page.getByText("this folder is not a Mosaic home").waitFor();
  await WAYS.dropped(page, join(folder, "AGENTS.md"));
  await page.getByText("that is not a folder").waitFor();
});

test("`mosaic preview` on an earlier install carries its migration", async (t) => {
  const user = newUser();
  writeTree(user.home, VERSION_2);
  const page = await open(t, user.preview(), { view: "upgrade" });
  assert.deepEqual(await rowsOf(page), dryRunRows(user));
});

test("a new plan starts at its top", async (t) => {
  const page = await open(t, PAGE, { view: "upgrade", viewport: { width: 1440, height: 500 } });
  const plan = pane(page, "Plan").locator(".scroll");
  await page.getByRole("button", { name: "sample version 2" }).click();
  assert.ok((await plan.evaluate((box) => Object.assign(box, { scrollTop: 300 }).scrollTop)) > 0);
  await page.getByRole("button", { name: "Another home" }).click();
  await page.getByRole("button", { name: "sample version 2" }).click();
  assert.equal(await plan.evaluate((box) => box.scrollTop), 0);
});
