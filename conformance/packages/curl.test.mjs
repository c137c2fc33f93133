// `curl | sh`, against the files in dist/ on a loopback server.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { currentPlatform } from "../../bindings-node/bin/locate.cjs";
import platforms from "../../bindings-node/bin/platforms.json" with { type: "json" };
import { dist, Machine, version } from "./machine.mjs";
import { assertMainJobWorks, assertPreviewOpens } from "./main-job.mjs";

const INSTALL = 'curl -fsSL "$MOSAIC_RELEASE_URL/install.sh" | sh';
const COMMAND = ".local/bin/mosaic";
const { target } = currentPlatform();
const archive = `mosaic-${target}.tar.gz`;
const release = Object.fromEntries(readdirSync(dist).map((name) => [name, readFileSync(join(dist, name))]));

/** A machine whose release server has these files changed. Also gives the names that it is asked for. */
async function serve(t, changes = {}) {
  const files = { ...release, ...changes };
  const requests = [];
  const server = createServer((request, response) => {
    const name = request.url.replace("/release/", "");
    requests.push(name);
    response.writeHead(files[name] === undefined ? 404 : 200).end(files[name]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const machine = new Machine();
  machine.env.MOSAIC_RELEASE_URL = `http://127.0.0.1:${server.address().port}/release`;
  return { machine, requests };
}

function withItsDigest(bytes) {
  return {
    [archive]: bytes,
    SHA256SUMS: `${createHash("sha256").update(bytes).digest("hex")}  ${archive}\n`,
  };
}

async function archiveOfBrokenBinary() {
  const builder = new Machine();
  builder.write(`mosaic-${target}/mosaic`, "#!/bin/sh\nexit 1\n");
  await builder.run(`tar -czf ${archive} mosaic-${target}`);
  return readFileSync(builder.path(archive));
}

test("installs one file, which does the main job", async (t) => {
  const { machine } = await serve(t);
  assert.equal(
    await machine.run(INSTALL),
    `Installed mosaic ${version} as ${machine.path(COMMAND)}\nAdd ${machine.path(".local/bin")} to your PATH.\n` +
      "Next, run: mosaic init (or, if you have used Mosaic before: mosaic upgrade)\n",
  );
  assert.deepEqual(machine.contents(), [".local", ".local/bin", COMMAND]);

  machine.putFirstOnPath(machine.path(".local/bin"));
  await assertMainJobWorks(machine);
  await assertPreviewOpens(machine);
});

test("replaces an old command by renaming, so a running one is unharmed", async (t) => {
  const { machine } = await serve(t);
  machine.write(COMMAND, "old", 0o755);
  await machine.run(`ln ${COMMAND} running`);
  machine.putFirstOnPath(machine.path(".local/bin"));
  assert.doesNotMatch(await machine.run(INSTALL), /PATH/);
  assert.equal(machine.read("running"), "old");
  assert.equal(await machine.run("mosaic --version"), `mosaic ${version}\n`);
});

test("installs from a local folder into a chosen one, and names a command that hides it", async () => {
  const machine = new Machine();
  machine.standIn("mosaic", "echo the predecessor");
  const env = {
    MOSAIC_RELEASE_URL: `file://${encodeURI(dist)}/`,
    MOSAIC_INSTALL_DIR: "my tools",
    DIST: dist,
  };
  assert.match(await machine.run('sh "$DIST/install.sh"', { env }), /Another mosaic, .* comes first/);
  assert.deepEqual(machine.contents(), ["my tools", "my tools/mosaic"]);
  assert.equal(statSync(machine.path("my tools/mosaic")).mode & 0o777, 0o755);
});

for (const [fault, changes, message] of [
  ["a bad digest", { [archive]: Buffer.concat([release[archive], Buffer.of(0)]) }, /but SHA256SUMS says/],
  ["an unlisted archive", { SHA256SUMS: "<html>Sign in</html>" }, /does not list/],
  ["missing digests", { SHA256SUMS: undefined }, /could not download .*SHA256SUMS/],
  ["a missing archive", { [archive]: undefined }, /could not download .*tar\.gz/],
  ["a cut-off archive", withItsDigest(release[archive].subarray(0, 500_000)), /could not unpack/],
  ["a binary that does not run", withItsDigest(await archiveOfBrokenBinary()), /does not run here/],
]) {
  test(`with ${fault}, the old command stays`, async (t) => {
    const { machine } = await serve(t, changes);
    machine.write(COMMAND, "old");
    const { status, stdout, stderr } = await machine.attempt(INSTALL);
    assert.match(stderr, message);
    assert.deepEqual([status, stdout, machine.read(COMMAND)], [2, "", "old"]);
    assert.deepEqual(machine.contents(), [".local", ".local/bin", COMMAND]);
  });
}

test("a script cut off after any word does nothing", async (t) => {
  const { machine, requests } = await serve(t);
  const script = release["install.sh"].toString().trimEnd();
  for (const { index: length } of script.matchAll(/\s+/g)) {
    const { stdout } = await machine.attempt("exec sh", { input: script.slice(0, length) });
    assert.deepEqual([stdout, requests, machine.contents()], ["", [], []], `cut off after ${length} bytes`);
  }
  assert.match(await machine.run("exec sh", { input: script }), /^Installed/);
});

test("asks for the archive of each platform in the table", async (t) => {
  const unames = ["Linux x86_64", "Linux aarch64", "Darwin x86_64", "Darwin arm64"];
  const { machine, requests } = await serve(t, { [archive]: undefined });
  for (const uname of unames) {
    machine.standIn("uname", `echo ${uname}`);
    await machine.attempt(INSTALL);
  }
  assert.deepEqual(
    requests.filter((name) => name.endsWith(".tar.gz")),
    platforms.map((platform) => `mosaic-${platform.target}.tar.gz`),
  );
});

for (const [obstacle, arrange, message] of [
  [
    "an unknown platform",
    (machine) => machine.standIn("uname", "echo Plan9 mips"),
    /no build for Plan9 mips/,
  ],
  ["no release address", (machine) => delete machine.env.MOSAIC_RELEASE_URL, /set MOSAIC_RELEASE_URL/],
  ["a folder in the way", (machine) => machine.write(`${COMMAND}/notes`, "mine"), /is a folder/],
  ["a read-only folder", (machine) => machine.run("mkdir -m 555 .local"), /cannot write to/],
]) {
  test(`${obstacle} is explained, and nothing changes`, async (t) => {
    const { machine } = await serve(t);
    await arrange(machine);
    const before = machine.contents();
    const { status, stderr } = await machine.attempt("sh", { input: release["install.sh"] });
    assert.match(stderr, message);
    assert.deepEqual([status, machine.contents()], [2, before]);
  });
}
