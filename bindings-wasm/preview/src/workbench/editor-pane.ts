import { SourceEditor } from "../editor/source-editor";
import type { PreviewFile } from "../engine";
import { callout } from "../ui/callout";
import { button, h, redraw } from "../ui/dom";
import { icon } from "../ui/icons";
import { swatch } from "../ui/swatch";
import { toast } from "../ui/toast";
import type { Workspace } from "../workspace";
import { findingList } from "./findings";

export function editorPane(workspace: Workspace): HTMLElement {
  const editor = new SourceEditor({
    edited: (path, text) => workspace.write(path, text),
    moved: (line) => workspace.moveTo(line),
  });
  const bar = h("div", { class: "bar" });
  const note = h("div", { class: "file-note" });
  // The second press of a double click must not take the focus from the offer to undo the first.
  bar.addEventListener("mousedown", (press) => {
    if (press.detail > 1) press.preventDefault();
  });

  const remove = (path: string, click: MouseEvent): void => {
    // By the second click of a double click, the button belongs to the next file.
    if (click.detail > 1) return;
    const text = workspace.text(path);
    workspace.remove(path);
    toast(`Removed ${path} from this page.`, () => {
      // The name may have been added again since.
      if (!workspace.file(path)) workspace.write(path, text);
      workspace.open(path, 1);
    });
  };

  workspace.on("changed", () => editor.mark(workspace.findings));
  workspace.on("opened", (line) => {
    const file = workspace.openFile;
    if (!file) return;
    const action =
      file.editInstead === null
        ? button({ class: "button quiet" }, (click) => remove(file.path, click), icon("remove"), "Remove")
        : h("span", { class: "tag" }, icon("lock"), "Read-only");
    redraw(bar, h("h2", { class: "path" }, swatch(file), h("span", { class: "name" }, file.path)), action);
    redraw(note, noteOn(workspace, file));
    editor.open(file, workspace.text(file.path));
    editor.mark(workspace.findings);
    if (line !== undefined) {
      editor.goTo(line);
      editor.view.focus();
    }
  });

  return h(
    "section",
    { class: "pane editor", "aria-label": "Editor" },
    bar,
    note,
    h("div", { class: "text" }, editor.view.dom),
    findingList(workspace),
  );
}

function noteOn(workspace: Workspace, { note, editInstead }: PreviewFile): HTMLElement {
  if (editInstead === null) return h("p", { class: "muted" }, note);
  const openOwn = (): void =>
    workspace.file(editInstead) ? workspace.open(editInstead, 1) : workspace.add(editInstead);
  return callout("note", "lock", `${note} `, button({ class: "link" }, openOwn, `Write in ${editInstead}`));
}
