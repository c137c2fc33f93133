import { button, h, redraw } from "./dom";

const SHOWN_MS = 3000;

export const toasts = h("div", { class: "toasts", role: "status" });
let timer: number | undefined;

/** Says what just happened. An offer to undo it stays until it is answered or something else is said. */
export function toast(message: string, undo?: () => void): void {
  const close = (): void => redraw(toasts);
  const undoAndClose = (): void => {
    close();
    undo?.();
  };
  clearTimeout(timer);
  const offer = undo
    ? [button({ class: "link" }, undoAndClose, "Undo"), button({ class: "link" }, close, "Dismiss")]
    : [];
  redraw(toasts, h("div", { class: "toast" }, h("span", {}, message), ...offer));
  if (!undo) timer = window.setTimeout(close, SHOWN_MS);
}
