// Mosaic over a machine in memory: the same operations as the addon's, for browsers too.
import type {
  Context,
  ErrorCode,
  ErrorData,
  Operations,
  Reply,
} from "../../bindings-node/generated/types.js";
import instantiate, { Memory } from "../pkg/mosaic.js";
import type { Content, Entry } from "./entry.mjs";
import { OperationMethods } from "./generated/operations.mjs";

export type * from "../../bindings-node/generated/types.js";
export type { Content, Entry };

/** What every method throws. */
export class MosaicError extends Error implements ErrorData {
  override readonly name = "MosaicError";
  declare readonly code: ErrorCode;
  declare readonly path: string | null;
  declare readonly line: number | null;
  declare readonly hint: string | null;

  constructor({ message, ...details }: ErrorData, options?: ErrorOptions) {
    super(message, options);
    Object.assign(this, details);
  }
}

let isLoaded = false;

/** Loads the module, once, from its bytes or its address. By default it is the file in this package. */
export async function load(source?: Uint8Array | ArrayBuffer | { href: string } | string): Promise<void> {
  await instantiate(
    source === undefined ? undefined : { module_or_path: source as BufferSource | URL | string },
  );
  isLoaded = true;
}

/** A file system in memory, with every operation as a method. */
export class Machine extends OperationMethods {
  /** What each operation is told about the machine. */
  context: Context;
  #memory: Memory;

  constructor(context: Context = {}) {
    super();
    if (!isLoaded) throw new Error("Mosaic's WASM module is not loaded: await load() first.");
    const { env = { HOME: "/home/user" }, cwd = "/" } = context;
    this.context = { ...context, env, cwd };
    this.#memory = new Memory();
  }

  /** Runs the operation of that name. */
  call<Name extends keyof Operations>(
    operation: Name,
    request: Operations[Name]["request"],
  ): Reply<Operations[Name]["response"]> {
    const context = { now: Math.floor(Date.now() / 1000), ...this.context };
    const message = encode({ context, operation, request });
    return rethrowing(() => this.#memory.call(message));
  }

  /** Puts each entry in place of what is there, making the folders that lead to it. It follows no link. */
  put(entries: readonly Entry[]): void {
    rethrowing(() => this.#memory.put(entries));
  }

  /** Puts one file. */
  write(path: string, content: Content, mode?: number): void {
    this.put([{ kind: "file", path, content, mode }]);
  }

  /** A file's content, through any link. */
  read(path: string): Content {
    return rethrowing(() => this.#memory.read(String(path)));
  }

  /** Removes what is at a path, and all that is under it. */
  remove(path: string): void {
    rethrowing(() => this.#memory.remove(String(path)));
  }

  /** Lists everything under a folder, sorted by path, in the form that `put` takes. */
  list(folder = "/"): Entry[] {
    return rethrowing(() => this.#memory.list(String(folder)));
  }

  /** An independent copy, made inside the module. */
  clone(): Machine {
    const copy = new Machine(structuredClone(this.context));
    copy.free();
    copy.#memory = this.#memory.duplicate();
    return copy;
  }

  /** Frees the memory without waiting for the garbage collector. The machine is then unusable. */
  free(): void {
    this.#memory.free();
  }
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

/** The module throws its errors as plain data, and traps when it panics. */
function rethrowing<Result>(run: () => Result): Result {
  try {
    return run();
  } catch (cause) {
    if (cause instanceof WebAssembly.RuntimeError) {
      const hint = "this is a defect in Mosaic; go on with a new Machine";
      throw new MosaicError(
        { code: "internal", message: cause.message, path: null, line: null, hint },
        { cause },
      );
    }
    throw cause instanceof Error ? cause : new MosaicError(cause as ErrorData);
  }
}
