import { openSearchPanel } from "@codemirror/search";
import { EditorView } from "@codemirror/view";

/**
 * The browser's own search sees only the lines that are drawn. A text that has the focus opens its own search, and from
 * anywhere else the keys go to the contract, if one is shown.
 */
export function findInContract(event: KeyboardEvent): void {
  const isFind = event.key.toLowerCase() === "f" && (event.ctrlKey || event.metaKey);
  if (!isFind || event.defaultPrevented || document.querySelector("dialog")) return;
  const texts = document.querySelectorAll<HTMLElement>(".cm-editor.contract");
  const shown = Array.from(texts).find((text) => text.checkVisibility());
  const view = shown && EditorView.findFromDOM(shown);
  if (!view) return;
  event.preventDefault();
  openSearchPanel(view);
}
