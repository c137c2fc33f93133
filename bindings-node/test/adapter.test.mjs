import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createConfigService, DEFAULT_SEED_FILES, FileConfigAdapter } from "mosaic-contract";
import { newUser } from "./homes.mjs";

const soul = {
  agentName: "Tessera",
  roleDescription: "reviewer",
  communicationStyle: "plain",
  accessibility: "No tables.\n\nShort lines.",
  customGuardrails: "- Ask before deleting.",
};
const user = { userName: "Operator", pronouns: "they/them", timezone: "UTC", background: "Compilers." };
const tools = {
  gitProviders: [{ name: "work", url: "https://git.example", cli: "tea", purpose: "everything" }],
  credentialsLocation: "The keychain.",
};

test("every field reads back as it was written, and reaches the contract", async () => {
  const { home, mosaic } = newUser();
  const service = createConfigService(home);
  assert.equal(service.isInitialized(), false);
  assert.deepEqual(await service.readAll(), { soul: {}, user: {}, tools: {} });

  await service.syncFramework("fresh");
  assert.deepEqual(DEFAULT_SEED_FILES, ["TOOLS.md"]);
  assert.ok(existsSync(service.getConfigPath("tools")));
  await Promise.all([service.writeSoul(soul), service.writeUser(user), service.writeTools(tools)]);

  assert.deepEqual(await service.readAll(), { soul, user, tools });
  assert.deepEqual(
    [await service.readSoul(), await service.readUser(), await service.readTools()],
    [soul, user, tools],
  );
  assert.equal(service.isInitialized(), true);
  assert.deepEqual([service.getConfigPath(), service.getConfigPath("soul")], [home, join(home, "SOUL.md")]);
  assert.match(await mosaic("compose-contract", "claude"), /Tessera.*Compilers\..*git\.example/s);
});

test("a write keeps hand edits and the fields that it does not name", async () => {
  const { home, read, write } = newUser();
  const adapter = new FileConfigAdapter(home);
  await adapter.syncFramework("fresh");
  write("USER.md", "<!-- Mine. -->\n\n- Name: Operator\n- Timezone: UTC\n- Editor: ed\n");

  await adapter.writeUser({ timezone: "Asia/Tokyo", userName: undefined });
  assert.equal(await adapter.setValue("user.timezone", "Europe/Lisbon"), "Asia/Tokyo");
  assert.equal(
    read("USER.md"),
    "<!-- Mine. -->\n\n- Name: Operator\n- Timezone: Europe/Lisbon\n- Editor: ed\n",
  );
  assert.equal(await adapter.getValue("user.pronouns"), undefined);
  await assert.rejects(adapter.getValue("user.timezon"), { code: "unknown-key" });
});

for (const action of ["fresh", "keep", "reconfigure", "reset"]) {
  test(`${action} upgrades, and loses nothing`, async () => {
    const { home, read, write, source } = newUser();
    await new FileConfigAdapter(home, source("a")).syncFramework("fresh");
    const own = ["SOUL.md", "USER.md", "TOOLS.md"];
    for (const path of [...own, "AGENTS.md", "credentials.json"]) write(path, `My ${path}\n`);

    await new FileConfigAdapter(home, source("b")).syncFramework(action);
    assert.deepEqual([read("AGENTS.md"), read("saved/1/AGENTS.md")], ["Edition b.\n", "My AGENTS.md\n"]);
    assert.equal(read("credentials.json"), "My credentials.json\n");
    for (const path of own) assert.equal(read(action === "reset" ? `saved/1/${path}` : path), `My ${path}\n`);
    assert.equal(existsSync(join(home, "SOUL.md")), action !== "reset");
  });
}

test("an unknown action or a missing home does nothing", async () => {
  const { home } = newUser();
  await assert.rejects(new FileConfigAdapter(home).syncFramework("overwrite"), { code: "invalid-request" });
  assert.equal(existsSync(home), false);
  assert.throws(() => new FileConfigAdapter(""), TypeError);
});
