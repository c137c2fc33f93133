// Generated from the Rust types by `cargo run -p mosaic-declarations`.

import type { Harness } from "../engine";

export const HARNESS_LABELS: Record<Harness, string> = {
  claude: "Claude",
  codex: "Codex",
  opencode: "OpenCode",
  pi: "Pi",
  gemini: "Gemini",
  copilot: "Copilot",
  qwen: "Qwen",
  generic: "Generic",
};
