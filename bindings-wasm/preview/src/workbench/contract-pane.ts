import { ContractText } from "../editor/contract-text";
import { harnessPicker } from "../harness-picker";
import { errorCallout } from "../ui/callout";
import { button, h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { toast } from "../ui/toast";
import type { Workspace } from "../workspace";
import { budget } from "./budget";
import { packBar } from "./pack-bar";
import { scopedList } from "./scoped-list";

export function contractPane(workspace: Workspace): HTMLElement {
  const text = new ContractText("The contract. Press Enter on a line to open its source.", (path, line) =>
    workspace.open(path, line),
  );
  const body = h("div", { class: "text" }, text.view.dom);
  const summary = h("div", { class: "budget" });
  const copy = button(
    { class: "button", "aria-label": "Copy the contract" },
    () => void copyContract(workspace),
    icon("copy"),
    h("span", {}, "Copy"),
  );

  const follow = (line: number): void => {
    if (!pane.hidden) text.follow(workspace.openFile?.path ?? "", line);
  };
  workspace.on("changed", () => {
    if (pane.hidden) return;
    const { contract, refusal, mentions } = workspace.preview;
    body.hidden = copy.disabled = contract === null;
    redraw(summary, ...(contract ? budget(contract, workspace.preview) : [errorCallout(refusal)]));
    if (contract) text.show(contract, mentions);
  });
  workspace.on("opened", (line) => follow(line ?? 1));
  workspace.on("moved", follow);

  const pane = h(
    "section",
    { class: "pane output", "aria-label": "Contract" },
    h("div", { class: "bar" }, harnessPicker(workspace), copy),
    summary,
    packBar(workspace),
    body,
    scopedList(workspace),
  );
  return pane;
}

async function copyContract({ preview, harness }: Workspace): Promise<void> {
  const text = preview.contract?.text ?? "";
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page served over plain HTTP has no clipboard API, only the older command.
    const supply = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply, { once: true });
    if (!document.execCommand("copy")) {
      document.removeEventListener("copy", supply);
      toast("The browser refused to copy. Select the contract and copy it yourself.");
      return;
    }
  }
  toast(`Copied the contract for ${harness}.`);
}
