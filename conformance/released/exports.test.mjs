// Loads today's package, and looks for each release's exports and sends its requests.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import * as addon from "mosaic-contract";
import * as wasm from "mosaic-contract/wasm";
import { inRepository, newFolder, RELEASES } from "./support.mjs";

const require = createRequire(import.meta.url);
const manifest = require("mosaic-contract/package.json");
await wasm.load();

/** A function's released entry is its `length`, which must not rise. Any other value's is its `typeof`. */
function assertExports(actual, released, where) {
  for (const [name, expected] of Object.entries(released)) {
    if (typeof expected === "string") {
      assert.equal(typeof actual[name], expected, `${where} has lost ${name}`);
    } else {
      assert.equal(typeof actual[name], "function", `${where} has lost ${name}`);
      assert.ok(actual[name].length <= expected, `${name} of ${where} needs more arguments than it did`);
    }
  }
}

function rawWasmExports() {
  const module = new WebAssembly.Module(readFileSync(require.resolve("mosaic-contract/mosaic.wasm")));
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    imports[from] = { ...imports[from], [name]: () => {} };
  }
  return new WebAssembly.Instance(module, imports).exports;
}

const CONSTITUTION = "defaults/CONSTITUTION.md";

/** Each sends one request to a new home, from a folder that `lint` can read. */
const SURFACES = {
  async addon(operation, request) {
    const user = newFolder();
    const cwd = join(user, "project");
    mkdirSync(join(cwd, "defaults"), { recursive: true });
    writeFileSync(join(cwd, CONSTITUTION), "Be brief.\n");
    const context = { home: join(user, "mosaic"), env: { HOME: user }, cwd, now: 1, program: "/bin/sh" };
    await addon.init({}, context);
    return require("mosaic-contract")[operation](request, context);
  },
  wasm(operation, request) {
    const context = {
      home: "/user/mosaic",
      env: { HOME: "/user" },
      cwd: "/project",
      now: 1,
      program: "/mosaic",
    };
    const machine = new wasm.Machine(context);
    machine.write("/mosaic", "program", 0o755);
    machine.write(`/project/${CONSTITUTION}`, "Be brief.\n");
    machine.init();
    return machine[operation](request);
  },
};

for (const release of RELEASES) {
  const released = release.read("exports.json");

  test(`the package has the name, programs and files of ${release.version}`, () => {
    for (const name of released.bin)
      assert.notEqual(readFileSync(inRepository(manifest.bin[name])).length, 0);
    for (const specifier of released.files)
      assert.notEqual(readFileSync(require.resolve(specifier)).length, 0);
  });

  test(`the addon has the exports of ${release.version}, by import and by require`, () => {
    assertExports(addon, released.addon, "the ES module");
    assertExports(require("mosaic-contract"), released.addon, "the CommonJS module");
    assertExports(new addon.FileConfigAdapter("home"), released.FileConfigAdapter, "FileConfigAdapter");
    assertExports(addon.createConfigService("home"), released.FileConfigAdapter, "the config service");
  });

  test(`the WASM module has the exports of ${release.version}, in Node, in browsers and raw`, async () => {
    assertExports(wasm, released.wasm, "the entry for Node");
    assertExports(
      await import(inRepository(manifest.exports["./wasm"].default)),
      released.wasm,
      "the entry for browsers",
    );
    assertExports(new wasm.Machine(), released.Machine, "Machine");
    assertExports(rawWasmExports(), released.rawWasm, "mosaic.wasm");
  });

  for (const [surface, send] of Object.entries(SURFACES)) {
    test(`the ${surface} answers each request of ${release.version}, with its fewest fields and with all`, async () => {
      for (const [operation, { required, optional }] of Object.entries(release.read("requests.json"))) {
        for (const request of [required, { ...required, ...optional }]) {
          await assert.doesNotReject(
            async () => send(operation, request),
            `${operation} ${JSON.stringify(request)}`,
          );
        }
      }
    });
  }
}
