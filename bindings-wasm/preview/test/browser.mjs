// What the tests and the benchmark share: the browser, throwaway homes, the binary, and the page's controls.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, relative } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import { chromium, firefox } from "playwright-core";

const root = fileURLToPath(new URL("../../..", import.meta.url));

function built(path) {
  assert.ok(existsSync(path), `${path} is not built: run scripts/build`);
  return path;
}

export const PAGE = built(join(root, "bindings-wasm/pkg/preview.html"));
const IS_FIREFOX = process.env.MOSAIC_TEST_BROWSER === "firefox";

function onPath(program) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  return candidates.find((path) => existsSync(path)) ?? assert.fail(`${program} is not on PATH`);
}

export function launchBrowser() {
  if (!IS_FIREFOX) return chromium.launch({ executablePath: onPath("chromium") });
  // This channel drives a stock Firefox, over WebDriver BiDi. From 1.65 on, playwright-core opens each page with
  // `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 does not have.
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: onPath("firefox-esr"),
    firefoxUserPrefs: { "dom.events.testing.asyncClipboard": true },
  });
}

/**
 * Gives the file's tests `open(t, path, options)`. A test fails if its page requests anything, is refused
 * anything by the content security policy, or has an error.
 */
export function useBrowser() {
  let browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser.close());
  return async (t, target = PAGE, { view = "contract", prepare, expectFaults = false, ...options } = {}) => {
    const url = `${target.startsWith("http") ? target : pathToFileURL(target)}`;
    const permissions = IS_FIREFOX ? [] : ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      permissions,
      ...options,
    });
    // The timeout only ends a hang, so it is far beyond what a loaded machine needs.
    context.setDefaultTimeout(180_000);
    const page = await context.newPage();
    const faults = [];
    page.on("request", (request) => {
      if (request.url() !== url && !/^(data|blob):/.test(request.url())) faults.push(request.url());
    });
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    t.after(async () => {
      await context.close();
      if (!expectFaults) assert.deepEqual(faults, []);
    });
    if (prepare) await page.addInitScript(prepare);
    await page.goto(`${url}#${view}`);
    await page.getByRole("navigation").waitFor();
    return page;
  };
}

/** Gives the page's address on a static host, which adds each request's path to `asked`. */
export async function servePage(t, asked = []) {
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.setHeader("content-type", "text/html").end(readFileSync(PAGE));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/preview.html`;
}

export function writeTree(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A user with a folder of their own and nothing in it. */
export function newUser() {
  const folder = mkdtempSync(join(tmpdir(), "preview-"));
  const binary = built(process.env.MOSAIC_TEST_BINARY ?? join(root, "bindings-node/native/mosaic"));
  const run = (words, env, cwd = folder) =>
    spawnSync(binary, words, { cwd, env: { HOME: folder, ...env }, encoding: "utf8" });
  const mosaic = (...words) => {
    const { status, stdout, stderr } = run(words);
    assert.equal(status, 0, stderr);
    return stdout;
  };
  const preview = (...words) => mosaic("preview", "--no-open", "--page", PAGE, ...words).trimEnd();
  const harnesses = () =>
    JSON.parse(mosaic("preview", "upgrade", "{}", "--json")).upgrade.contracts.map(
      ({ after }) => after.harness,
    );
  return { folder, harnesses, home: join(folder, ".config/mosaic"), run, mosaic, preview };
}

/** A user who ran `init` and then wrote these files in the home. */
export function userWith(files) {
  const user = newUser();
  user.mosaic("init", "--non-interactive");
  writeTree(user.home, files);
  return user;
}

export const pane = (page, name) => page.getByRole("region", { name, exact: true });
export const editor = (page) => pane(page, "Editor").getByRole("textbox", { name: "Text of" });

export const goTo = (page, view) =>
  page
    .getByRole("link", { name: view })
    .click()
    .then(() => pane(page, view).waitFor());
export const pickHarness = (page, harness) => pane(page, "Contract").locator(`[value=${harness}]`).check();

/** Firefox's driver cannot give a folder to a file input, so there the input gets the files as a dialog would list them. */
export function chooseFolder(page, folder) {
  const input = page.locator("input[type=file]");
  if (!IS_FIREFOX) return input.setInputFiles(folder);
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  const files = paths.map((path) => [relative(dirname(folder), path), readFileSync(path, "base64")]);
  return input.evaluate((element, files) => {
    const toFile = ([value, content]) =>
      Object.defineProperty(
        new File([Uint8Array.fromBase64(content)], value.split("/").at(-1)),
        "webkitRelativePath",
        { value },
      );
    Object.defineProperty(element, "files", { value: files.map(toFile), configurable: true });
    element.dispatchEvent(new Event("change"));
  }, files);
}

/** The rows of the plan that is shown, in the form that `planRows` gives. */
export async function rowsOf(page) {
  await page.locator(".plan").waitFor();
  return (await page.locator(".step").allInnerTexts()).map((row) => row.replace(/\s+/g, " ").trim()).sort();
}

export function planRows({ steps, kept }) {
  const row = ({ path, explanation, savedAs }) =>
    `${path} ${explanation}${savedAs ? ` saved as ${savedAs}` : ""}`;
  return [...steps, ...kept].map(row).sort();
}

export function openFile(page, path) {
  return pane(page, "Files").getByTitle(path, { exact: true }).click();
}

export async function addFile(page, path) {
  await page.getByRole("button", { name: "Add file" }).click();
  await page.getByLabel("Path in the home").fill(path);
  await page.keyboard.press("Enter");
}

export async function typeAtEnd(page, text) {
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}

/** The contract as a user would get it: through the clipboard. */
export async function copyContract(page) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await page.getByRole("button", { name: "Copy the contract" }).click();
  const copied = await page.waitForFunction(() => navigator.clipboard.readText());
  return copied.jsonValue();
}

/** Gives the files of the archive, and what the page says to do with it. */
export async function download(page) {
  const [archive] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download your files" }).click(),
  ]);
  const said = await page.getByRole("dialog").innerText();
  await page.getByRole("button", { name: "Close" }).click();
  return { files: unzipSync(readFileSync(await archive.path())), said };
}

export async function verdictOn(page, command) {
  await page.getByLabel("Command").fill(command);
  return page.locator(".verdict").innerText();
}
