// Loads and calls the native addon, which takes and returns JSON text.
import { dirname, join } from "node:path";
import type {
  Context,
  ErrorData,
  InstallAction,
  Operations,
  Reply,
  UpgradeRequest,
} from "../generated/types.js";
import { MosaicError } from "./error.cjs";
import { loadAddon } from "./loader.cjs";

interface Addon {
  call(message: string): Promise<string>;
  callSync(message: string): string;
  syncRequest(actionAndSource: string): string;
  seedFiles(): string[];
}

const { locate }: { locate(file: string): string } = require("../bin/locate.cjs");
const addonPath = locate("mosaic.node");
const addon: Addon = loadAddon(addonPath);

/** The files that an install writes once and then leaves to the user. */
export const DEFAULT_SEED_FILES: readonly string[] = Object.freeze(addon.seedFiles());

/** Each part of the context that the caller leaves out comes from this process. */
function message(operation: string, request: unknown, given?: Context): string {
  const {
    env = process.env,
    cwd = process.cwd(),
    now = Math.floor(Date.now() / 1000),
    program = join(dirname(addonPath), "mosaic"),
  } = given ?? {};
  return encode({ context: { ...given, env, cwd, now, program }, operation, request });
}

/** Encodes a value as JSON. One that JSON cannot hold gets the error that the core gives a bad request. */
function encode(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (cause) {
    const hint = "pass plain data; see the TypeScript declarations";
    throw new MosaicError({ code: "invalid-request", message: `${cause}`, path: null, line: null, hint });
  }
}

function open<Result>(envelope: string): Result {
  const outcome: { reply: Result } | { error: ErrorData } = JSON.parse(envelope);
  if ("error" in outcome) throw new MosaicError(outcome.error);
  return outcome.reply;
}

/** Runs the operation of that name, off the event loop. */
export async function call<Name extends keyof Operations>(
  operation: Name,
  request: Operations[Name]["request"],
  context?: Context,
): Promise<Reply<Operations[Name]["response"]>> {
  return open(await addon.call(message(operation, request, context)));
}

/** Runs an operation on this thread. It blocks the event loop, so the operation must take no lock. */
export function callSync<Name extends "configPath">(
  operation: Name,
  request: Operations[Name]["request"],
  context: Context,
): Reply<Operations[Name]["response"]> {
  return open(addon.callSync(message(operation, request, context)));
}

export function syncRequest(action: InstallAction, source: string | undefined): UpgradeRequest {
  return open(addon.syncRequest(encode([action, source])));
}
