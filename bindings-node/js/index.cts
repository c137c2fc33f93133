export type * from "../generated/types.js";
export * from "./adapter.cjs";
export { call, DEFAULT_SEED_FILES } from "./addon.cjs";
export { MosaicError } from "./error.cjs";
export * from "./generated/operations.cjs";
