import type { Harness } from "./engine";
import { segmented } from "./ui/segmented";
import type { Workspace } from "./workspace";

const NAMES: Record<Harness, string> = {
  claude: "Claude",
  codex: "Codex",
  opencode: "OpenCode",
  pi: "Pi",
  gemini: "Gemini",
  generic: "Generic",
};

export function harnessPicker(workspace: Workspace): HTMLElement {
  const picker = segmented("Harness", NAMES, (harness) => workspace.setHarness(harness));
  workspace.on("changed", () => picker.show(workspace.harness));
  return picker.element;
}
