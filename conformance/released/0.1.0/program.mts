// A program that uses the hand-written part of the package's declarations. It is compiled, and never run.
import * as addon from "mosaic-contract";
import * as wasm from "mosaic-contract/wasm";

export async function useAddon(context: addon.Context, caught: addon.MosaicError) {
  const contract: addon.Reply<addon.Contract> = await addon.call("compose", { harness: "pi" }, context);
  const seeds: readonly string[] = addon.DEFAULT_SEED_FILES;
  const error: Error & addon.ErrorData = caught;
  return [contract, seeds, error];
}

export async function useAdapter(action: addon.InstallAction) {
  const service: addon.ConfigService = addon.createConfigService("home", "source");
  const adapter: addon.FileConfigAdapter = new addon.FileConfigAdapter("home", "source");
  const report: addon.Reply<addon.ChangeReport> = await service.syncFramework(action);

  const soul: addon.SoulConfig = await adapter.readSoul();
  const user: addon.UserConfig = await adapter.readUser();
  const tools: addon.ToolsConfig = await adapter.readTools();
  const all: addon.ResolvedConfig = await adapter.readAll();
  const texts: Array<string | undefined> = [
    ...[
      soul.agentName,
      soul.roleDescription,
      soul.communicationStyle,
      soul.accessibility,
      soul.customGuardrails,
    ],
    ...[user.userName, user.pronouns, user.timezone, user.background, tools.credentialsLocation],
  ];
  const provider: addon.GitProvider = { name: "", url: "", cli: "", purpose: "" };
  await Promise.all([adapter.writeSoul({}), adapter.writeUser({}), adapter.writeTools({})]);
  await Promise.all([
    adapter.writeSoul(all.soul),
    adapter.writeUser(all.user),
    adapter.writeTools(all.tools),
  ]);
  await adapter.writeTools({ gitProviders: [provider] });

  const values: Array<addon.JsonValue | undefined> = [
    await adapter.getValue("key"),
    await adapter.setValue("key", null),
  ];
  const paths: string[] = [adapter.getConfigPath(), adapter.getConfigPath("soul")];
  const initialized: boolean = adapter.isInitialized();
  return [report, texts, values, paths, initialized];
}

export async function useWasm(context: wasm.Context, bytes: Uint8Array, caught: wasm.MosaicError) {
  await Promise.all([
    wasm.load(),
    wasm.load(bytes),
    wasm.load(new ArrayBuffer(0)),
    wasm.load({ href: "" }),
    wasm.load("url"),
  ]);
  const machine: wasm.Machine = new wasm.Machine(context).clone();
  machine.context = new wasm.Machine().context;
  const contract: wasm.Reply<wasm.Contract> = machine.call("compose", { harness: "pi" });
  machine.put([
    { kind: "file", path: "/a", content: "", mode: 0o600 },
    { kind: "file", path: "/b", content: bytes },
    { kind: "folder", path: "/c", mode: 0o700 },
    { kind: "link", path: "/d", target: "/a" },
    { kind: "special", path: "/e" },
  ]);
  machine.write("/a", "text");
  machine.write("/a", bytes, 0o600);
  const content: wasm.Content = machine.read("/a");
  const entries: wasm.Entry[] = [...machine.list(), ...machine.list("/c")];
  machine.remove("/a");
  machine.free();
  const error: Error & wasm.ErrorData = caught;
  return [contract, content, entries, error];
}
