// What every install must be able to do, with whichever `mosaic` is on the machine's PATH.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { harnesses, root, version } from "./machine.mjs";

const OVERLAY = "Sign every release note with a heron.";
const NEW_LAW = "The next release adds this line.";

export async function assertMainJobWorks(machine) {
  assert.equal(await machine.run("mosaic --version"), `mosaic ${version}\n`);
  await machine.run("mosaic init --non-interactive --name Tessera");
  machine.write(".config/mosaic/SOUL.local.md", `${OVERLAY}\n`);
  await machine.run("mosaic upgrade --check");

  const law = `${machine.read(".config/mosaic/CONSTITUTION.md")}\n${NEW_LAW}\n`;
  cpSync(join(root, "framework"), machine.path("next"), { recursive: true });
  machine.write("next/defaults/CONSTITUTION.md", law);
  await machine.run("mosaic upgrade --source next");

  // The real harness, with a mock model: the contract arrives, and the guard's hook finds this binary.
  await machine.run("mosaic verify claude", { env: { PATH: `${machine.env.PATH}:${harnesses}` } });

  machine.standIn(
    "claude",
    'for word; do case $word in *contract.md) cat "$(echo "$word" | cut -d= -f2-)" ;; esac; done',
  );
  const received = await machine.run("mosaic claude");
  assert.equal(received, await machine.run("mosaic compose-contract claude"));
  for (const part of [law.trim(), "Tessera", OVERLAY]) {
    assert.ok(received.includes(part), `the harness did not receive: ${part}`);
  }
}

export async function assertPreviewOpens(machine) {
  const page = readFileSync((await machine.run("mosaic preview --no-open")).trim(), "utf8");
  assert.match(page, /^<!doctype html>/i);
  assert.ok(page.includes(OVERLAY), "the page does not hold the user's layers");
}

/** Loads the package from `cwd` in each way that it offers, on the home that the main job left. */
export async function assertApiWorks(machine, cwd) {
  const contract = await machine.run("mosaic compose-contract claude");
  const evaluate = (type, input) => machine.run(`node --input-type=${type}`, { cwd, input });
  const print = 'compose({ harness: "claude" }).then(({ text }) => process.stdout.write(text))';

  assert.equal(
    await evaluate("commonjs", `const { compose } = require("mosaic-contract"); ${print}`),
    contract,
  );
  assert.equal(await evaluate("module", `import { compose } from "mosaic-contract"; ${print}`), contract);
}
