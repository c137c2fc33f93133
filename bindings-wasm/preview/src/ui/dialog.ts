import { button, type Child, h } from "./dom";

/** Opens a modal dialog, which leaves the page when it closes. */
export function openDialog(title: string, ...content: Child[]): HTMLDialogElement {
  const close = button({ class: "button quiet" }, () => dialog.close(), "Close");
  const dialog = h(
    "dialog",
    { "aria-label": title, closedby: "any" },
    h("div", { class: "bar" }, h("h2", {}, title), close),
    ...content,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
