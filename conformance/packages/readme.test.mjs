// Runs the README's commands in order, as a new user with a clone would: each line of an `sh` block, and
// each `$ ` line of a `console` block.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { harnesses, Machine, root } from "./machine.mjs";

const readme = readFileSync(join(root, "README.md"), "utf8");

/** Each command, with the lines that a transcript shows it printing. */
function commands() {
  return [...readme.matchAll(/^```(sh|console)\n(.*?)^```$/gms)].flatMap(([, language, block]) => {
    const entries = block.split(language === "sh" ? "\n" : /^\$ /m).filter((entry) => /^[^#\s]/.test(entry));
    return entries.map((entry) => {
      const [line, ...shown] = entry.split("\n");
      return { line, shown };
    });
  });
}

/** A line of a transcript as a pattern: `…` stands for any text, and a number or a space may vary. */
function pattern(line) {
  const literal = line.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(
    literal
      .replace(/\d[\d,]*/g, "[\\d,]+")
      .replace(/ +/g, " +")
      .replaceAll("…", ".*"),
  );
}

test("the README's commands work", async (t) => {
  const machine = new Machine();
  const project = machine.path("project");
  mkdirSync(project);
  const { CARGO_HOME, CARGO_TARGET_DIR, MOSAIC_TEST_RUST } = process.env;
  const CARGO_INSTALL_ROOT = machine.path(".cargo");
  Object.assign(machine.env, { CARGO_HOME, CARGO_TARGET_DIR, CARGO_INSTALL_ROOT, CARGO_NET_OFFLINE: "true" });
  // This tests the commands. Optimising one more binary would take minutes.
  Object.assign(machine.env, {
    CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
    CARGO_PROFILE_RELEASE_LTO: "off",
    CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
  });
  machine.env.PATH = [`${CARGO_INSTALL_ROOT}/bin`, MOSAIC_TEST_RUST, harnesses, machine.env.PATH].join(":");

  // The test command is what runs this file, and its `build` stage is scripts/build and scripts/dist.
  const runnable = commands().filter(({ line }) => !/^scripts\/(test|build|dist)\b/.test(line));
  assert.match(runnable[0].line, /^cargo install .* && mosaic init\b/);
  assert.match(readme, /^scripts\/test\b/m);

  for (const { line, shown } of runnable) {
    await t.test(line, async () => {
      const cwd = line.startsWith("cargo ") ? root : project;
      // A launch would wait for a person and a model, so it asks the real harness for its version instead.
      const launch = /^mosaic (yolo )?(claude|codex|opencode|pi|gemini|copilot|qwen)(?= *(#|$))/;
      const output = await machine.run(`exec 2>&1\n${line.replace(launch, "$& --version")}`, { cwd });
      for (const expected of shown) assert.match(output, pattern(expected));
    });
  }
});
