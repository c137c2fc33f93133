// Runs the examples of docs/api.md.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { newUser } from "./homes.mjs";

const root = new URL("../..", import.meta.url);
const examples = [...readFileSync(new URL("docs/api.md", root), "utf8").matchAll(/^```js\n(.*?)^```$/gms)];
assert.ok(examples.length >= 3);

for (const [, input] of examples) {
  test(input.split("\n")[0], () => {
    const options = { input, cwd: root, env: newUser().context.env, encoding: "utf8" };
    const printed = execFileSync(process.execPath, ["--input-type=module"], options);
    const promised = [...input.matchAll(/console\.log.* \/\/ (.*)/g)].map(([, line]) => `${line}\n`);
    assert.equal(printed, promised.join(""));
  });
}
