// The frozen releases, and the means to hold today's build against them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run `scripts/test node`, for its sandbox");

const HERE = fileURLToPath(new URL(".", import.meta.url));

export const inRepository = (path) => join(HERE, "../..", path);
export const newFolder = () => mkdtempSync(join(tmpdir(), "released-"));

export const BINARY = process.env.MOSAIC_TEST_BINARY ?? inRepository("bindings-node/native/mosaic");

export const RELEASES = readdirSync(HERE, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    version: name,
    path: (file) => join(HERE, name, file),
    read: (file) => JSON.parse(readFileSync(join(HERE, name, file), "utf8")),
  }));
assert.notEqual(RELEASES.length, 0);

/** Compiles one claim a line, and fails with each line that does not hold. `imports` maps names to modules. */
export function assertCompiles(imports, claims) {
  const modules = { ...imports, Check: join(HERE, "compatible.js") };
  const lines = [
    ...Object.entries(modules).map(
      ([name, path]) => `import type * as ${name} from ${JSON.stringify(path)};`,
    ),
    ...claims,
  ];
  const cwd = newFolder();
  writeFileSync(join(cwd, "claims.mts"), lines.join("\n"));
  const options = "--noEmit --strict --exactOptionalPropertyTypes --module nodenext --lib es2023".split(" ");
  const tsc = inRepository("node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, ...options, "claims.mts"], {
    cwd,
    encoding: "utf8",
  });
  const quoteClaim = (_, number) => `\n${lines[number - 1].slice(0, 140)}\n `;
  assert.equal(status, 0, stdout.replaceAll(/^claims\.mts\((\d+),\d+\):/gm, quoteClaim) + stderr);
}
