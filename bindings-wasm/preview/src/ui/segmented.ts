import { h } from "./dom";

export interface Segmented<Value> {
  element: HTMLElement;
  show(value: Value): void;
}

let groups = 0;

/** A row of radio buttons, so the arrow keys work as they do everywhere. */
export function segmented<Value extends string>(
  label: string,
  options: Record<Value, string>,
  onPick: (value: Value) => void,
): Segmented<Value> {
  const name = `choice-${groups++}`;
  const element = h("div", { class: "segmented", role: "radiogroup", "aria-label": label });
  const inputs = (Object.keys(options) as Value[]).map((value) => {
    const input = h("input", { type: "radio", name, value });
    input.addEventListener("change", () => onPick(value));
    element.append(h("label", {}, input, options[value]));
    return input;
  });
  return {
    element,
    show(value) {
      for (const input of inputs) input.checked = input.value === value;
    },
  };
}
