// Times a keystroke in the built page, on the sample home, and exits 1 if the 95th percentile is over a frame.
//
//   scripts/sandbox "$(command -v node)" bindings-wasm/preview/test/benchmark.mjs
import { cpus } from "node:os";
import { pathToFileURL } from "node:url";
import { editor, launchBrowser, openFile, PAGE } from "./browser.mjs";

const FRAME_MS = 16;
const TEXT = "- Name the trade-off before you choose a design.\n".repeat(6);

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
await page.goto(`${pathToFileURL(PAGE)}`);
await openFile(page, "SOUL.local.md");
await editor(page).press("ControlOrMeta+End");

// Each time runs from the key going down until the new contract is in the document and the page is laid out.
await page.evaluate(() => {
  window.times = [];
  let pressed;
  addEventListener(
    "keydown",
    () => {
      pressed = performance.now();
    },
    { capture: true },
  );
  const observer = new MutationObserver(() => {
    document.body.getBoundingClientRect();
    window.times.push(performance.now() - pressed);
  });
  observer.observe(document.querySelector(".budget"), { childList: true });
});
await page.keyboard.type(TEXT, { delay: 50 });
const times = (await page.evaluate(() => window.times)).sort((a, b) => a - b);
const version = browser.version();
await browser.close();

if (times.length !== TEXT.length) throw new Error(`${TEXT.length} keystrokes redrew ${times.length} times`);
const percentile = (share) => times[Math.ceil(share * times.length) - 1];
console.log(`${times.length} keystrokes, Chromium ${version}, ${cpus().length} × ${cpus()[0].model}`);
for (const [name, share] of Object.entries({ median: 0.5, "95th percentile": 0.95, slowest: 1 })) {
  console.log(`${name.padEnd(16)}${percentile(share).toFixed(1).padStart(6)} ms`);
}
process.exitCode = percentile(0.95) <= FRAME_MS ? 0 : 1;
