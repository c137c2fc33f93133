import type { ErrorCode, ErrorData } from "../generated/types.js";

/** What every function throws or rejects with. */
export class MosaicError extends Error implements ErrorData {
  override readonly name = "MosaicError";
  declare readonly code: ErrorCode;
  declare readonly path: string | null;
  declare readonly line: number | null;
  declare readonly hint: string | null;

  constructor({ message, ...details }: ErrorData) {
    super(message);
    Object.assign(this, details);
  }
}
