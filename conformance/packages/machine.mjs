// A user's machine for one test: an empty home folder outside the checkout, and a shell in it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ["lo"],
  "run these tests with scripts/test, in its sandbox",
);

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const dist = join(root, "dist");
export const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
export const harnesses = join(process.env.MOSAIC_TOOLS, "harnesses/bin");

export class Machine {
  constructor() {
    this.folder = mkdtempSync(join(tmpdir(), "machine-"));
    // The space and the quote find any path that reaches a shell unquoted.
    this.home = join(this.folder, "o'user home");
    this.env = { HOME: this.home, TMPDIR: join(this.folder, "tmp"), PATH: process.env.PATH, LANG: "C.UTF-8" };
    mkdirSync(this.home);
    mkdirSync(this.env.TMPDIR);
  }

  path(relative) {
    return join(this.home, relative);
  }

  read(relative) {
    return readFileSync(this.path(relative), "utf8");
  }

  write(relative, content, mode) {
    mkdirSync(dirname(this.path(relative)), { recursive: true });
    writeFileSync(this.path(relative), content, { mode });
  }

  /** Every file and folder in the home and in the temporary folder. */
  contents() {
    return [this.home, this.env.TMPDIR].flatMap((folder) => readdirSync(folder, { recursive: true })).sort();
  }

  putFirstOnPath(folder) {
    this.env.PATH = `${folder}:${this.env.PATH}`;
  }

  /** A shell script that takes the place of the command `name`. */
  standIn(name, script) {
    const folder = mkdtempSync(join(this.folder, "bin-"));
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    this.putFirstOnPath(folder);
  }

  /** Starts a command line. `ended` resolves to its status, signal and output. */
  start(line, { env, cwd = this.home } = {}) {
    const child = spawn("/bin/sh", ["-c", line], { cwd, env: { ...this.env, ...env }, detached: true });
    // A command that ends without reading its input closes the pipe.
    child.stdin.on("error", (error) => assert.equal(error.code, "EPIPE"));
    const ended = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
      ([[status, signal], stdout, stderr]) => ({ status, signal, stdout, stderr }),
    );
    return { child, ended };
  }

  attempt(line, options = {}) {
    const { child, ended } = this.start(line, options);
    child.stdin.end(options.input);
    return ended;
  }

  /** Runs a command line that must succeed, and gives its standard output. */
  async run(line, options) {
    const { status, stdout, stderr } = await this.attempt(line, options);
    assert.equal(status, 0, `${line}\n${stdout}${stderr}`);
    return stdout;
  }
}
