import type { Snapshot, UpgradePreview } from "../engine";
import { errorCallout } from "../ui/callout";
import { button, h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { toast } from "../ui/toast";
import type { Workspace } from "../workspace";
import { comparison } from "./comparison";
import { type Folder, rehearse } from "./folder";
import { dropped, picked } from "./folder-sources";
import { planView } from "./plan";

export function upgradeView(workspace: Workspace, snapshot: Snapshot): HTMLElement {
  const contracts = comparison(workspace);
  const title = h("h2", { class: "name", tabindex: "-1" });
  const plan = h("div", { class: "scroll" });
  const status = h("div", { role: "status" });

  const show = (name: string, upgrade: UpgradePreview): void => {
    redraw(title, `If you upgraded ${name}`);
    redraw(plan, planView(upgrade));
    redraw(status);
    contracts.show(upgrade.contracts);
    choose(false);
    plan.scrollTop = 0;
  };
  const adopt = (name: string, { upgraded }: UpgradePreview): void => {
    if (workspace.hasUnsavedEdits) {
      toast(`The other views keep your edits. Download those and choose ${name} again to see it there.`);
    } else if (upgraded) {
      workspace.load(name, upgraded);
    }
  };
  const choose = (isChoosing: boolean): void => {
    chooser.hidden = !isChoosing;
    result.hidden = isChoosing;
    (isChoosing ? pick : title).focus();
  };
  const showFolder = async (folder: Folder | undefined): Promise<void> => {
    choose(true);
    try {
      if (!folder)
        throw new Error("that is not a folder with files in it; a Mosaic home is usually `~/.config/mosaic`");
      redraw(
        status,
        h(
          "p",
          { class: "muted" },
          `Reading ${folder.name}… If the browser refuses, use “Choose a folder” instead.`,
        ),
      );
      const upgrade = await rehearse(workspace.machine, folder);
      adopt(folder.name, upgrade);
      show(folder.name, upgrade);
    } catch (error) {
      redraw(status, errorCallout(error));
    }
  };
  const showSample = (): void => {
    const progress = workspace.machine.call("previewUpgrade", { folder: null });
    if (progress.state === "ready") show("the sample version 2 install", progress.upgrade);
  };

  const input = h("input", { type: "file", webkitdirectory: true, hidden: true });
  input.addEventListener("change", () => {
    const files = Array.from(input.files ?? []);
    input.value = "";
    void showFolder(picked(files));
  });
  const pick = button({ class: "button" }, () => input.click(), icon("folder"), "Choose a folder");
  const own = snapshot.upgrade;
  const chooser = h(
    "div",
    { class: "chooser" },
    h(
      "div",
      { class: "drop" },
      icon("upgrade"),
      h("h2", {}, "See an upgrade before it happens"),
      h(
        "p",
        {},
        "Drop a Mosaic home here, usually ",
        h("code", {}, "~/.config/mosaic"),
        ", to see what would be added, replaced, saved and left alone.",
      ),
      h(
        "div",
        { class: "row" },
        button({ class: "button primary" }, showSample, "Try a sample version 2 install"),
        pick,
        own && button({ class: "button" }, () => show(snapshot.home, own), "Your home"),
        input,
      ),
      status,
      h(
        "p",
        { class: "muted" },
        "Your browser may call this an upload, but nothing leaves the page and nothing is written. ",
        "Credentials, memory, sources and mosaic.local.toml are never opened.",
      ),
    ),
  );
  const another = button({ class: "button quiet" }, () => choose(true), icon("folder"), "Another home");
  const result = h(
    "div",
    { class: "upgrade-result", hidden: true },
    h("section", { class: "pane", "aria-label": "Plan" }, h("div", { class: "bar" }, title, another), plan),
    contracts.element,
  );
  if (own) show(snapshot.home, own);

  const view = h("div", { class: "upgrade" }, chooser, result);
  view.addEventListener("dragover", (event) => {
    event.preventDefault();
    view.classList.add("dragging");
  });
  view.addEventListener("dragleave", () => view.classList.remove("dragging"));
  view.addEventListener("drop", (event) => {
    event.preventDefault();
    view.classList.remove("dragging");
    if (event.dataTransfer) void showFolder(dropped(event.dataTransfer));
  });
  return view;
}
