// Throwaway homes and sources, and the binary beside the addon.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "run `scripts/test node`, for its sandbox");

const BINARY = fileURLToPath(new URL("../native/mosaic", import.meta.url));

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

export function newUser() {
  const folder = mkdtempSync(join(tmpdir(), "node-"));
  const home = join(folder, ".config/mosaic");
  const context = { env: { HOME: folder }, cwd: folder };
  return {
    folder,
    home,
    context,
    read: (path) => readFileSync(join(home, path), "utf8"),
    write: (path, content) => write(join(home, path), content),
    mosaic: async (...words) => (await promisify(execFile)(BINARY, words, context)).stdout,
    /** A framework in which every file names the edition. */
    source(edition) {
      const guides = Array.from({ length: 20 }, (_, number) => `guides/${number}.md`);
      const alwaysLoaded = ["defaults/CONSTITUTION.md", "defaults/AGENTS.md", "runtime/pi/RUNTIME.md"];
      for (const path of [...alwaysLoaded, ...guides])
        write(join(folder, edition, path), `Edition ${edition}.\n`);
      return join(folder, edition);
    },
  };
}
