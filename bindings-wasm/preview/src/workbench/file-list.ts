import type { FileGroup, PreviewFile } from "../engine";
import { button, h, refresh } from "../ui/dom";
import { icon } from "../ui/icons";
import { swatch } from "../ui/swatch";
import { count, number } from "../ui/words";
import type { Workspace } from "../workspace";
import { openAddFile } from "./add-file";

const TITLES: Record<FileGroup, string> = {
  layers: "Your layers",
  items: "Your skills and agents",
  rules: "Your guard rules",
  pack: "Packs",
  framework: "Framework",
  "on-demand": "Read on demand",
};

/** A longer list starts closed, since an open one is drawn again after each keystroke. */
const MOST_OPEN_FILES = 30;

export function fileList(workspace: Workspace): HTMLElement {
  const filesIn = (group: string): PreviewFile[] => workspace.files.filter((file) => file.group === group);
  const groups = Object.entries(TITLES).map(([group, title]) => {
    const list = h("ul");
    const summary = h("summary", {}, title, icon("chevron"));
    return { group, list, section: h("details", {}, summary, list) };
  });
  const unfold = (): void => {
    for (const { group, section } of groups) {
      section.open =
        group === "layers" || (group !== "on-demand" && filesIn(group).length <= MOST_OPEN_FILES);
    }
  };
  const draw = (): void => {
    for (const { group, list, section } of groups) {
      const files = filesIn(group);
      section.hidden = files.length === 0;
      if (!section.open) continue;
      const byPack = Array.from(Map.groupBy(files, ({ pack }) => pack));
      refresh(
        list,
        ...byPack.flatMap(([pack, files]) => [
          ...(pack === null ? [] : [h("li", { class: "pack-name" }, pack)]),
          ...files.map((file) => row(workspace, file)),
        ]),
      );
    }
  };
  let isNew = true;
  workspace.on("loaded", () => {
    isNew = true;
  });
  workspace.on("changed", () => {
    if (isNew) unfold();
    isNew = false;
    draw();
  });
  for (const { section } of groups) section.addEventListener("toggle", draw);
  const strip = h("div", { class: "file-groups" }, ...groups.map(({ section }) => section));
  workspace.on("opened", () => {
    draw();
    // At phone width the list scrolls sideways.
    const shown = strip.getBoundingClientRect();
    const { left, right } = strip.querySelector("[aria-current]")?.getBoundingClientRect() ?? shown;
    if (right > shown.right) strip.scrollLeft += right - shown.right + 8;
    else if (left < shown.left) strip.scrollLeft -= shown.left - left + 8;
  });

  const add = button({ class: "button quiet" }, () => openAddFile(workspace), icon("add"), "Add file");
  return h(
    "section",
    { class: "pane files", "aria-label": "Files" },
    h("div", { class: "bar" }, h("h2", {}, "Files"), add),
    strip,
  );
}

function row(workspace: Workspace, file: PreviewFile): HTMLElement {
  const { path, pack } = file;
  const tokens = workspace.preview.contract?.layers.find((span) => span.path === path)?.size.tokens;
  const found = workspace.findings.filter((finding) => finding.path === path).length;
  const isOpen = workspace.openFile?.path === path;
  return h(
    "li",
    {},
    button(
      { class: "file", title: path, "data-key": path, "aria-current": isOpen && "true" },
      () => workspace.open(path),
      swatch(file),
      h("span", { class: "name" }, pack === null ? path : path.replace(`packs/${pack}/`, "")),
      found > 0 &&
        h("span", { class: "flag", role: "img", "aria-label": count(found, "finding") }, icon("alert")),
      file.editInstead !== null && icon("lock"),
      tokens !== undefined && h("span", { class: "tokens", title: "Estimated tokens" }, number(tokens)),
    ),
  );
}
