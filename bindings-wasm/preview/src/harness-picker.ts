import { HARNESS_LABELS } from "./generated/harnesses";
import { segmented } from "./ui/segmented";
import type { Workspace } from "./workspace";

export function harnessPicker(workspace: Workspace): HTMLElement {
  const picker = segmented("Harness", HARNESS_LABELS, (harness) => workspace.setHarness(harness));
  workspace.on("changed", () => picker.show(workspace.harness));
  return picker.element;
}
