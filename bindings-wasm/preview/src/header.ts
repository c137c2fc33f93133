import logo from "../logo.svg";
import { downloader } from "./download";
import { unpacked } from "./embedded";
import { openDialog } from "./ui/dialog";
import { button, h, redraw } from "./ui/dom";
import { icon } from "./ui/icons";
import type { Workspace } from "./workspace";

export function header(workspace: Workspace, navigation: HTMLElement): HTMLElement {
  const iconButton = (label: string, onClick: () => void, symbol: SVGElement): HTMLElement =>
    button({ class: "button quiet square", "aria-label": label, title: label }, onClick, symbol);
  const home = h("span", { class: "tag home" });
  const nameHome = (): void =>
    redraw(home, icon("folder"), workspace.name === undefined ? "Sample home" : `Copy of ${workspace.name}`);
  workspace.on("loaded", nameHome);
  nameHome();
  return h(
    "header",
    {},
    h("h1", {}, h("img", { src: logo, alt: "" }), "Mosaic ", h("span", { class: "muted" }, "preview")),
    navigation,
    h(
      "div",
      { class: "row actions" },
      home,
      button(
        { class: "button download", "aria-label": "Download your files" },
        downloader(workspace),
        icon("download"),
        h("span", {}, "Download your files"),
      ),
      iconButton("Switch between light and dark", switchTheme, icon("theme")),
      iconButton("About this page", openAbout, icon("info")),
    ),
    h(
      "p",
      { class: "purpose muted" },
      "Mosaic gives every AI coding agent the same rules. Edit them here to see what each would be told and stopped from doing; nothing on your machine changes.",
    ),
  );
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

async function openAbout(): Promise<void> {
  const licences = await unpacked("licences").text();
  openDialog(
    "About this page",
    h(
      "div",
      { class: "stack" },
      h(
        "p",
        {},
        "Mosaic gives every AI coding agent the same layered operating contract. This page runs the same core as ",
        "the command, compiled to WebAssembly. It makes no request and stores nothing: your edits last until ",
        "you close it, so download them to keep them.",
      ),
      h("h3", {}, "Licences"),
      h("pre", { class: "licences", tabindex: "0" }, licences),
    ),
  );
}
