// The npm tarballs in dist/, installed offline and with no install script.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { currentPlatform } from "../../bindings-node/bin/locate.cjs";
import platforms from "../../bindings-node/bin/platforms.json" with { type: "json" };
import { dist, harnesses, Machine, root, version } from "./machine.mjs";
import { assertApiWorks, assertMainJobWorks, assertPreviewOpens } from "./main-job.mjs";

const platform = currentPlatform().package;

async function installed(options, tarballs = "*.tgz") {
  const machine = new Machine();
  const line = `npm install --offline --ignore-scripts ${options} "$DIST"/${tarballs}`;
  await machine.run(line, { env: { DIST: dist } });
  machine.putFirstOnPath(machine.path(options.includes("--global") ? "bin" : "node_modules/.bin"));
  return machine;
}

test("a global install does the main job", async () => {
  const machine = await installed("--global --prefix .");
  await assertMainJobWorks(machine);
  await assertPreviewOpens(machine);
});

test("the manual's line installs from a release of several platforms", async () => {
  const machine = new Machine();
  await machine.run('mkdir dist && cp "$DIST"/*.tgz dist', { env: { DIST: dist } });
  // npm goes by the manifest, so the other platforms' packages need no binary.
  for (const { package: name, os, cpu } of platforms.filter((other) => other.package !== platform)) {
    machine.write(`${name}/package.json`, JSON.stringify({ name, version, os: [os], cpu: [cpu] }));
    await machine.run("npm pack --offline --pack-destination ../dist", { cwd: machine.path(name) });
  }
  const manual = readFileSync(join(root, "docs/install.md"), "utf8");
  const [, commands] = /^## npm\n.*?^```sh\n(.*?)^```$/ms.exec(manual);
  await machine.run(`set -e\n${commands}`, { env: { npm_config_prefix: machine.home } });
  assert.equal(await machine.run("bin/mosaic --version"), `mosaic ${version}\n`);
});

test("an addon that the C library cannot load says why, and the command still works", async () => {
  const machine = await installed("--prefix .");
  const addon = machine.path(`node_modules/${platform}/mosaic.node`);
  const built = readFileSync(addon, "latin1");
  /** Renames something that the addon asks the real loader for, and gives the error of loading it. */
  async function failure(wanted, renamed, prelude = "") {
    writeFileSync(addon, built.replaceAll(wanted, renamed), "latin1");
    const input = `${prelude}; try { require("mosaic-contract") } catch (error) { console.log(error.message) }`;
    return machine.run("node", { input });
  }

  const ways = "The `mosaic` command is static and works here";
  const onOldGlibc = await failure("GLIBC_2.", "GLIBC_9.");
  assert.match(onOldGlibc, new RegExp(`needs at least glibc 9[.\\d]+, and this system has 2[.\\d]+ ${ways}`));
  // On musl, glibc's files are missing and Node reports no version of it.
  const onMusl = await failure("libc.so.6", "libc.so.X", "process.report.getReport = () => ({ header: {} })");
  assert.match(onMusl, new RegExp(`needs glibc, .* musl\\. ${ways}`));
  assert.match(await failure("libc.so.6", "libc.so.X"), /^libc\.so\.X: cannot open/);
  await machine.run("mosaic init --non-interactive");
});

test("a project gets the command, the API and the preview", async () => {
  const machine = await installed("--prefix .");
  await assertMainJobWorks(machine);
  await assertApiWorks(machine, machine.home);
  await machine.run(`cmp "$PAGE" "$(node -p 'require.resolve("mosaic-contract/preview.html")')"`, {
    env: { PAGE: join(dist, "preview.html") },
  });
  const manifest = JSON.parse(machine.read("node_modules/mosaic-contract/package.json"));
  assert.deepEqual([manifest.scripts, manifest.dependencies], [undefined, undefined]);
  assert.equal(existsSync(machine.path("node_modules/mosaic-contract/bindings-node/native")), false);
});

test("a strict TypeScript project compiles against the declarations", async () => {
  const machine = await installed("--prefix .");
  cpSync(join(root, "conformance/packages/consumer"), machine.path("src"), { recursive: true });
  await machine.run('"$TSC" --project src', { env: { TSC: join(root, "node_modules/.bin/tsc") } });
});

test("a missing platform package is named", async () => {
  const machine = await installed("--prefix .", `mosaic-contract-${version}.tgz`);
  const { status, stderr } = await machine.attempt("mosaic init");
  assert.match(stderr, new RegExp(`^error: The package ${platform}, .* is missing\\. Install .*\\n$`));
  assert.equal(status, 2);
});

test("a platform package of another version is refused", async () => {
  const machine = await installed("--prefix .");
  await machine.run("npm pkg set version=0.0.1", { cwd: machine.path(`node_modules/${platform}`) });
  const { status, stderr } = await machine.attempt("mosaic init");
  assert.match(stderr, new RegExp(`but ${platform} is 0\\.0\\.1`));
  assert.equal(status, 2);
});

// Node 20 runs the binary as a child, and the harnesses' Node 22 is replaced by it.
for (const [which, node] of [
  ["this Node", process.execPath],
  ["the harnesses' Node", join(harnesses, "node")],
]) {
  describe(`the command, on ${which}`, { timeout: 300_000 }, async () => {
    const machine = await installed("--global --prefix .");
    machine.env.NODE = node;
    machine.standIn("node", 'exec "$NODE" "$@"');
    await machine.run("mosaic init --non-interactive");

    /** Starts `line`, and waits until its harness has set `traps`. The harness ends once `stop` exists. */
    async function launch(line, traps) {
      await machine.run("rm -f ready stop caught");
      const version = '[ "$1" != --version ] || exit 0';
      machine.standIn("claude", `${version}\n${traps}\n: >ready\nuntil [ -e stop ]; do sleep 0.05; done`);
      const launched = machine.start(line);
      await appearance("ready", launched.child);
      return launched;
    }

    async function appearance(file, child) {
      while (!existsSync(machine.path(file))) {
        assert.equal(child.exitCode ?? child.signalCode, null, `the command ended before writing ${file}`);
        await pause(10);
      }
    }

    test("passes on arguments, input, both outputs and the exit status", async () => {
      machine.standIn("claude", 'cat; for last; do :; done; printf %s "$last" >&2; exit 42');
      const ended = await machine.attempt(`mosaic claude -p 'a "b" $c é'`, { input: "typed" });
      assert.deepEqual(ended, { status: 42, signal: null, stdout: "typed", stderr: 'a "b" $c é' });
      assert.equal((await machine.attempt("mosaic no-such-command")).status, 2);
    });

    for (const signal of ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2"]) {
      test(`passes SIG${signal} to the harness`, async () => {
        const { child, ended } = await launch("exec mosaic claude", `trap 'echo caught; exit 7' ${signal}`);
        child.kill(`SIG${signal}`);
        assert.deepEqual(await ended, { status: 7, signal: null, stdout: "caught\n", stderr: "" });
      });
    }

    for (const signal of ["INT", "TERM", "KILL"]) {
      test(`dies of SIG${signal} when the harness does`, async () => {
        machine.standIn("claude", `kill -${signal} $$`);
        assert.equal((await machine.attempt("exec mosaic claude")).signal, `SIG${signal}`);
      });
    }

    test("Ctrl-C on a terminal reaches the harness once", async () => {
      const onTerminal = "exec script --quiet --return --command 'exec mosaic claude' /dev/null";
      const { child, ended } = await launch(onTerminal, "trap 'echo once >>caught' INT");
      child.stdin.write("\x03");
      await appearance("caught", child);
      // Time for a second signal to show itself.
      await pause(300);
      machine.write("stop", "");
      assert.equal((await ended).status, 0);
      assert.equal(machine.read("caught"), "once\n");
    });
  });
}
