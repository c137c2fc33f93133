import type { ErrorData } from "../../js/index.mjs";

export * from "../../js/index.mjs";

/** Whatever was thrown, in the shape of the core's errors. */
export function errorOf(thrown: unknown): Omit<ErrorData, "code"> {
  const {
    message = String(thrown),
    path = null,
    line = null,
    hint = null,
  }: Partial<ErrorData> = Object(thrown);
  return { message, path, line, hint };
}
