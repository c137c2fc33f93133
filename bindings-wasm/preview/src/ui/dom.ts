/** Strings become text nodes, and nothing in the page parses HTML, so users' text stays text. */
export type Child = Node | string | false | null | undefined;

type Attributes = Record<string, string | boolean | undefined>;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export function button(
  attributes: Attributes,
  onClick: (event: MouseEvent) => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/** Replaces what is in `parent`. The focus passes to the new element with the same `data-key`. */
export function redraw(parent: Element, ...children: Child[]): void {
  const focused = document.activeElement;
  const key = parent.contains(focused) ? focused?.getAttribute("data-key") : null;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

/**
 * Works like `redraw`, but keeps each child that looks the same, to spare the browser its style and layout.
 * Children that look the same have to act the same too.
 */
export function refresh(parent: Element, ...children: HTMLElement[]): void {
  const old = [...parent.children];
  if (old.length !== children.length || parent.contains(document.activeElement)) {
    redraw(parent, ...children);
    return;
  }
  for (const [index, child] of children.entries()) {
    if (!old[index]?.isEqualNode(child)) old[index]?.replaceWith(child);
  }
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}
