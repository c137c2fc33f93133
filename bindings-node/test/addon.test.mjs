// What the fixtures cannot show of the addon: its modules, errors and threads, and a home shared with the binary.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import * as mosaic from "mosaic-contract";
import { newUser } from "./homes.mjs";

const editions = (contract) => contract.match(/(?<=^Edition )\w+/gm).join();

test("import and require give the same things", () => {
  const required = createRequire(import.meta.url)("mosaic-contract");
  assert.ok(Object.keys(required).includes("upgrade"));
  const imported = new Map(Object.entries(mosaic));
  for (const [name, value] of Object.entries(required)) assert.equal(imported.get(name), value, name);
});

test("a failure is an Error with a code, a path and a hint", async () => {
  const { home, context } = newUser();
  const error = await mosaic.compose({ harness: "claude" }, context).catch((error) => error);
  assert.ok(error instanceof Error && error instanceof mosaic.MosaicError);
  assert.deepEqual([error.code, error.path, error.hint], ["not-installed", home, "run `mosaic init`"]);
});

test("a malformed request rejects, and never throws or crashes", async () => {
  const { context } = newUser();
  let deep = {};
  for (let depth = 0; depth < 1000; depth++) deep = { source: deep };
  const circular = {};
  circular.source = circular;
  for (const request of [
    7,
    [],
    { dryrun: true },
    { source: 7 },
    { source: "\ud800" },
    { source: 7n },
    deep,
    circular,
  ]) {
    await assert.rejects(mosaic.upgrade(request, context), { code: "invalid-request" });
  }
  await assert.rejects(mosaic.call("upgrad", {}, context), { code: "invalid-request" });
});

test("an empty home is refused, and never taken for the user's own", async () => {
  await assert.rejects(mosaic.init({}, { ...newUser().context, home: "" }), { code: "invalid-path" });
});

test("the event loop runs while a call waits for the lock", async () => {
  const { home, context } = newUser();
  await mosaic.init({}, context);
  const holder = spawn("flock", [join(home, ".state/lock"), "sh", "-c", "echo held; cat"]);
  await once(holder.stdout, "data");
  const upgrade = mosaic.upgrade({}, context);
  assert.equal(await Promise.race([upgrade, setTimeout(200, "still waiting")]), "still waiting");
  holder.stdin.end();
  assert.equal((await upgrade).changed, false);
});

test("the addon upgrades the binary's home, and the reverse", async () => {
  const user = newUser();
  await user.mosaic("upgrade", "--source", user.source("a"));
  user.write("AGENTS.md", "My edit.\n");

  const { steps } = await mosaic.upgrade({ source: user.source("b") }, user.context);
  assert.equal(user.read(steps.find(({ path }) => path === "AGENTS.md").savedAs), "My edit.\n");
  assert.equal(editions(await user.mosaic("compose-contract", "pi")), "b,b,b");

  // A source that the API was given is not remembered.
  await user.mosaic("upgrade");
  assert.equal(editions((await mosaic.compose({ harness: "pi" }, user.context)).text), "a,a,a");
  await mosaic.undo({}, user.context);
  assert.equal(editions(await user.mosaic("compose-contract", "pi")), "b,b,b");
});

test("the addon and the binary can race, from the first install on", async () => {
  const user = newUser();
  const [a, b] = ["a", "b"].map(user.source);
  const byAddon = async (source) => {
    await mosaic.upgrade({ source }, user.context);
    return (await mosaic.compose({ harness: "pi" }, user.context)).text;
  };
  const byBinary = async (source) => {
    await user.mosaic("upgrade", "--source", source);
    return user.mosaic("compose-contract", "pi");
  };
  const racers = Array.from({ length: 24 }, (_, index) => [byAddon, byBinary][index % 2](index % 3 ? a : b));
  for (const contract of await Promise.all(racers)) assert.match(editions(contract), /^(a,a,a|b,b,b)$/);

  // A mixed home would have had files saved as edits, or would differ from both sources.
  const plans = await Promise.all([a, b].map((source) => mosaic.plan({ source }, user.context)));
  assert.deepEqual(plans.map(({ steps }) => steps.length).sort(), [0, 23]);
  assert.ok(plans.every(({ kept }) => kept.every(({ path }) => !path.startsWith("saved"))));
});

test("a pack comes from git, and the binary restores it from the lock", async () => {
  const { folder, context, read, write, mosaic: binary } = newUser();
  await mosaic.init({}, context);
  const { dir } = await mosaic.packNew({ dir: "acme" }, context);
  const git = (...words) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...words], {
      cwd: dir,
    });
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");

  const { packs } = await mosaic.packAdd({ source: `file://${dir}` }, context);
  assert.equal(packs[0].pack.commit, git("rev-parse", "HEAD").toString().trim());
  const policy = read("packs/acme/policy/releases.md");
  write("packs/acme/policy/releases.md", "An edit.\n");
  await binary("pack", "install", "--offline");
  assert.equal(read("packs/acme/policy/releases.md"), policy);
  await assert.rejects(mosaic.packAdd({ source: `file://${folder}/none` }, context), { code: "unreachable" });
});
