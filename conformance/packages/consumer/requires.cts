// As imports.mts, from CommonJS.
import mosaic = require("mosaic-contract");

export const initialized: boolean = new mosaic.FileConfigAdapter("/home").isInitialized();
export const contract: Promise<mosaic.Contract> = mosaic.compose({ harness: "generic" });
// @ts-expect-error The list cannot be changed.
mosaic.DEFAULT_SEED_FILES.push("SOUL.md");
