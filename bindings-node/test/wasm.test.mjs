// What the fixtures cannot show of the WASM module's class: mistakes in its arguments.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load, Machine } from "mosaic-contract/wasm";

await load();

test("a wrong argument gets an error with a code, and leaves the machine usable", () => {
  const machine = new Machine({ env: undefined });
  assert.throws(() => machine.init({ name: 1n }), { code: "invalid-request" });
  for (const path of [3, {}, undefined]) {
    assert.throws(() => machine.read(path), { code: "not-found" });
    assert.throws(() => machine.remove(path), { code: "invalid-path" });
  }
  assert.equal(machine.init().home, "/home/user/.config/mosaic");
});

test("a pack comes from a folder, and a git source is unsupported", () => {
  const machine = new Machine();
  machine.init();
  assert.throws(() => machine.packAdd({ source: "file:///acme" }), { code: "unsupported" });
  machine.packNew({ dir: "/acme" });
  assert.deepEqual(machine.packAdd({ source: "/acme" }).packs[0].pack.holds.rules, ["publish-from-ci"]);
});
