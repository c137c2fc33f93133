import { defaultKeymap } from "@codemirror/commands";
import {
  defineLanguageFacet,
  HighlightStyle,
  Language,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Line } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { parser } from "@lezer/markdown";

// A contract's labels would otherwise open HTML blocks, inside which Markdown is not highlighted.
// Front matter would be taken for an underlined heading.
export const markdown = new Language(
  defineLanguageFacet(),
  parser.configure({ remove: ["HTMLBlock", "HTMLTag", "SetextHeading"] }),
);
export const rules = StreamLanguage.define(toml);

const highlighting = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], class: "syntax-strong" },
  { tag: tags.emphasis, class: "syntax-emphasis" },
  { tag: [tags.monospace, tags.url, tags.atom, tags.number], class: "syntax-code" },
  { tag: tags.string, class: "syntax-string" },
  { tag: [tags.processingInstruction, tags.comment], class: "syntax-faint" },
]);

/** What every text view has. Tab is left alone, so that it always moves the focus on. */
export function basics(label: string, readOnly: boolean): Extension {
  return [
    lineNumbers(),
    EditorView.lineWrapping,
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, "\n")),
    EditorState.readOnly.of(readOnly),
    EditorView.contentAttributes.of({
      "aria-label": label,
      tabindex: "0",
      inputmode: readOnly ? "none" : "text",
    }),
    syntaxHighlighting(highlighting),
    search({ top: true, scrollToMatch: (match) => EditorView.scrollIntoView(match, { y: "center" }) }),
    keymap.of([...searchKeymap, ...defaultKeymap]),
  ];
}

/** The line of that number, or the last one. */
export function lineOf(state: EditorState, number: number): Line {
  return state.doc.line(Math.min(number, state.doc.lines));
}

export function cursorLine(state: EditorState): number {
  return state.doc.lineAt(state.selection.main.head).number;
}
