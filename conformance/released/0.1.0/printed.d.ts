// The JSON that only the command prints, which the generated declarations leave out.
import type { ErrorData, Harness } from "./generated/types.js";

export type Failure = { error: ErrorData };

export type VerifyReport = {
  ok: boolean;
  harnesses: Array<{
    harness: Harness;
    program: string | null;
    version: string | null;
    cells: Array<{
      situation: string;
      status: string;
      cause: string | null;
      message: string | null;
      hint: string | null;
      missing: Array<string>;
      repeated: Array<string>;
    }>;
  }>;
};
