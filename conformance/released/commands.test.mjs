// Runs each release's command lines through today's binary. A case in `commands.json` has these fields:
//
//   run, status   a line for `sh`, and the exit status that it must have
//   each          values for $EACH; the case runs once with every one
//   fresh         start with no home, instead of after `mosaic init`
//   after         a line that must succeed first
//   stdout        the whole output
//   type, json    the released type of the JSON output, and values that must be in it
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertCompiles, BINARY, inRepository, newFolder, RELEASES } from "./support.mjs";

const mosaicOnly = newFolder();
symlinkSync(BINARY, join(mosaicOnly, "mosaic"));
const tools = newFolder();
for (const tool of ["sh", "mkdir", "rm"]) symlinkSync(join("/bin", tool), join(tools, tool));
for (const harness of ["claude", "codex", "opencode", "pi", "gemini"]) {
  writeFileSync(join(tools, harness), "#!/bin/sh\nexit $((HARNESS_STATUS + 0))\n", { mode: 0o755 });
}

/** Runs a case in a new user's project folder. */
function runCase({ fresh, after, run }, each) {
  const user = newFolder();
  const cwd = join(user, "project");
  mkdirSync(cwd);
  const env = {
    HOME: user,
    TMPDIR: process.env.TMPDIR,
    PATH: `${mosaicOnly}:${tools}`,
    MOSAIC_ONLY: mosaicOnly,
    FRAMEWORK: inRepository("framework"),
    PAGE: inRepository("bindings-wasm/pkg/preview.html"),
    EACH: each,
  };
  const shell = (line) => spawnSync("/bin/sh", ["-c", line], { cwd, env, encoding: "utf8", input: "" });
  for (const line of [!fresh && "mosaic init", after].filter(Boolean)) {
    const { status, stderr } = shell(line);
    assert.equal(status, 0, `${line}\n${stderr}`);
  }
  const outcome = shell(run);
  rmSync(user, { recursive: true });
  return outcome;
}

/** Whether `actual` has all that `expected` has. It may have more fields, and more items in any order. */
function contains(actual, expected) {
  if (Array.isArray(expected)) {
    return Array.isArray(actual) && expected.every((item) => actual.some((other) => contains(other, item)));
  }
  if (expected === null || typeof expected !== "object") return actual === expected;
  return Object.entries(expected).every(([key, value]) => contains(actual?.[key], value));
}

for (const release of RELEASES) {
  test(`the commands of ${release.version}`, async (context) => {
    const claims = [];
    for (const expected of release.read("commands.json")) {
      const values = expected.each ?? [""];
      const name = expected.each ? `${expected.run}, for ${JSON.stringify(values)}` : expected.run;
      await context.test(name, () => {
        for (const each of values) {
          const line = expected.run.replaceAll("$EACH", each);
          const { status, stdout, stderr } = runCase(expected, each);
          assert.equal(status, expected.status, `${line} exited ${status}\n${stdout}${stderr}`);
          if ("stdout" in expected) assert.equal(stdout, expected.stdout, line);
          if (!expected.type) continue;

          const reply = JSON.parse(stdout);
          assert.ok(
            contains(reply, expected.json ?? {}),
            `${line} lacks ${JSON.stringify(expected.json)}\n${stdout}`,
          );
          // The compiler refuses added fields in a literal, but not in a variable.
          const type = expected.type
            .replace(/^Reply<(\w+)>$/, "Api.Reply<Api.$1>")
            .replace(/^\w+$/, "Printed.$&");
          claims.push(
            `/* ${line} */ { const reply = ${JSON.stringify(reply)}; reply satisfies Check.Open<${type}>; }`,
          );
        }
      });
    }
    await context.test("all that JSON has the released fields and types", () => {
      assert.notEqual(claims.length, 0);
      assertCompiles(
        { Api: release.path("generated/types.js"), Printed: release.path("printed.js") },
        claims,
      );
    });
  });
}
