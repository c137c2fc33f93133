// The files in dist/ and in the release archive.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { currentPlatform } from "../../bindings-node/bin/locate.cjs";
import { dist, Machine, root, version } from "./machine.mjs";

const platform = currentPlatform();
const name = `mosaic-${platform.target}`;
const machine = new Machine();
const unpack = `tar -xvzf "$DIST/${name}.tar.gz" --strip-components=1 --show-transformed-names`;
const unpacked = await machine.run(unpack, { env: { DIST: dist } });

test("SHA256SUMS covers every file of the release", async () => {
  const files = [
    "install.sh",
    `mosaic-contract-${version}.tgz`,
    `${platform.package}-${version}.tgz`,
    `${name}.tar.gz`,
    "preview.html",
  ];
  assert.deepEqual(readdirSync(dist).sort(), ["SHA256SUMS", ...files].sort());
  const checked = await machine.run("sha256sum --check --strict SHA256SUMS", { cwd: dist });
  assert.deepEqual(checked.trim().split("\n").sort(), files.map((file) => `${file}: OK`).sort());
});

test("the archive holds the binary that the other tests ran, and its manual", async () => {
  assert.deepEqual(unpacked.match(/^.*[^/\n]$/gm), [
    "LICENSE",
    "completions/_mosaic",
    "completions/mosaic.bash",
    "completions/mosaic.fish",
    "man/mosaic.1",
    "mosaic",
    "preview.html",
  ]);
  const built = readFileSync(join(root, "bindings-node/native/mosaic"));
  assert.ok(readFileSync(machine.path("mosaic")).equals(built), "dist/ is stale; run scripts/dist");
  assert.match(machine.read("man/mosaic.1"), /^\.TH mosaic 1/m);
  assert.match(machine.read("completions/_mosaic"), /^#compdef mosaic/);
  assert.match(machine.read("completions/mosaic.fish"), /^complete -c mosaic/m);
  assert.match(await machine.run("bash -c '. completions/mosaic.bash && complete -p mosaic'"), /-F _mosaic/);
});

test("the binary is under 12 MiB", () => {
  const { size } = statSync(machine.path("mosaic"));
  assert.ok(size < 12 * 1024 * 1024, `it has ${size} bytes`);
});

test("the binary runs with no shared library in reach", async () => {
  assert.equal(
    await machine.run("unshare --map-root-user chroot . /mosaic --version"),
    `mosaic ${version}\n`,
  );
});
