// Compiled against the package's declarations, as a strict project with no other types would, and never run.
import { compose, createConfigService, type ErrorCode, MosaicError, plan, upgrade } from "mosaic-contract";
import { load, Machine } from "mosaic-contract/wasm";

export async function savedEdits(source: string): Promise<(string | null)[] | ErrorCode> {
  try {
    if (!(await plan({ source })).changed) return [];
    return (await upgrade({ source }, { home: "/home" })).steps.map((step) => step.savedAs);
  } catch (error) {
    if (error instanceof MosaicError) return error.code;
    throw error;
  }
}

export async function agentName(): Promise<string | undefined> {
  return (await createConfigService("/home").readSoul()).agentName;
}

export async function tokensInMemory(): Promise<number> {
  await load();
  const machine = new Machine();
  machine.init();
  // @ts-expect-error A request has no other fields.
  machine.upgrade({ dryrun: true });
  return machine.compose({ harness: "codex" }).size.tokens;
}

// @ts-expect-error There is no such harness.
await compose({ harness: "cluade" });
// @ts-expect-error The harness is required.
await compose();
// @ts-expect-error There is no such action.
await createConfigService("/home").syncFramework("overwrite");
