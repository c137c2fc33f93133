// The two installs that install-from-git made.
import { join } from "node:path";
import { test } from "node:test";
import { Machine } from "./machine.mjs";
import { assertApiWorks, assertMainJobWorks, assertPreviewOpens } from "./main-job.mjs";

const installs = process.env.MOSAIC_TEST_INSTALLS;

test("cargo install --git gives a command that does the main job", async () => {
  const machine = new Machine();
  machine.putFirstOnPath(join(installs, "cargo/bin"));
  await assertMainJobWorks(machine);
});

test("npm gives the command, the preview and the API from a git URL", async () => {
  const machine = new Machine();
  machine.putFirstOnPath(join(installs, "npm/bin"));
  await assertMainJobWorks(machine);
  await assertPreviewOpens(machine);
  await assertApiWorks(machine, join(installs, "npm/lib"));
});
