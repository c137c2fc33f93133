import { errorCallout } from "../ui/callout";
import { openDialog } from "../ui/dialog";
import { button, h, redraw } from "../ui/dom";
import { swatch } from "../ui/swatch";
import type { Workspace } from "../workspace";

export function openAddFile(workspace: Workspace): void {
  const refusal = h("div", { role: "alert" });
  const add = (path: string): void => {
    try {
      workspace.machine.call("previewNewFile", { path });
    } catch (error) {
      redraw(refusal, errorCallout(error));
      return;
    }
    // The editor can take the focus only once the dialog has let go of it.
    dialog.close();
    workspace.add(path);
  };

  const name = h("input", {
    class: "field",
    "aria-label": "Path in the home",
    placeholder: "policy/releases.md",
    autocapitalize: "off",
    spellcheck: "false",
    autofocus: true,
    required: true,
  });
  const form = h("form", { class: "row" }, name, h("button", { class: "button primary" }, "Add"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    add(name.value);
  });

  const suggestions = workspace.preview.suggestions.map((file) =>
    h(
      "li",
      {},
      button(
        { class: "suggestion" },
        () => add(file.path),
        swatch(file),
        h("span", { class: "path" }, file.path),
        h("span", { class: "muted" }, file.note),
      ),
    ),
  );
  const dialog = openDialog(
    "Add a file",
    h("div", { class: "stack" }, form, refusal, h("h3", {}, "Or start from"), h("ul", {}, ...suggestions)),
  );
}
