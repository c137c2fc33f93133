const circle = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";

/** Strokes on a 16 by 16 grid. */
const PATHS = {
  add: "M8 3v10M3 8h10",
  allow: `${circle}M5.25 8.25l2 2l3.5-4`,
  alert: `${circle}M8 4.75v3.75M8 11v.1`,
  chevron: "M6 4l4 4l-4 4",
  contract: "M4 1.75h5.5l3 3v9.5H4zM6.25 8h4M6.25 10.75h4",
  copy: "M5.75 5.75h8v8h-8zM10.25 3.5V2.25h-8v8H3.5",
  delivery: "M8 1.75l5.75 3v6.5L8 14.25l-5.75-3v-6.5zM2.25 4.75L8 7.75l5.75-3M8 7.75v6.5",
  deny: `${circle}M3.6 3.6l8.8 8.8`,
  download: "M8 2v8M4.75 7L8 10.25L11.25 7M2.75 13.5h10.5",
  folder: "M1.75 3.25h4.5l1.5 1.75h6.5v7.75H1.75z",
  guard: "M8 1.75l5.25 2v4c0 3-2 5.25-5.25 6.5C4.75 13 2.75 10.75 2.75 7.75v-4z",
  info: `${circle}M8 7.5v3.75M8 5v.1`,
  lock: "M3.75 7.25h8.5v6.5h-8.5zM5.5 7.25V5a2.5 2.5 0 0 1 5 0v2.25",
  remove: "M2.75 4.25h10.5M6.25 4.25v-2h3.5v2M4.25 4.25l.5 9.5h6.5l.5-9.5",
  theme: `${circle}M8 1.75v12.5M8 5l3-2.25M8 8.5l5.25-3.75M8 12l6.1-4.4`,
  upgrade: `${circle}M8 11V5.25M5.5 7.5L8 5l2.5 2.5`,
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
