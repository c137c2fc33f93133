import { button, h, redraw } from "./dom";

const SHOWN_MS = 3000;

export const toasts = h("div", { class: "toasts", role: "status" });
let timer: number | undefined;

/**
 * Says what just happened. An offer to undo it stays until it is answered or something else is said. It takes the
 * focus, so that the usual keys for undoing reach it and not another file's editor.
 */
export function toast(message: string, undo?: () => void): void {
  const close = (): void => redraw(toasts);
  const shown = h("div", { class: "toast" }, h("span", {}, message));
  clearTimeout(timer);
  redraw(toasts, shown);
  if (!undo) {
    timer = window.setTimeout(close, SHOWN_MS);
    return;
  }
  const undoAndClose = (): void => {
    close();
    undo();
  };
  const offer = button({ class: "link" }, undoAndClose, "Undo");
  shown.append(offer, button({ class: "link" }, close, "Dismiss"));
  shown.addEventListener("keydown", (event) => {
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    undoAndClose();
  });
  offer.focus();
}
