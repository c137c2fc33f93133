import { type ChangeSpec, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap } from "@codemirror/view";
import type { Contract, PreviewMention, Span } from "../engine";
import { basics, lineOf, markdown } from "./setup";

/** A contract, coloured by layer. With `onPick`, a click or Enter on a line names its source. */
export class ContractText {
  readonly view: EditorView;
  #text = "";
  #spans: Span[] = [];
  #mentions: PreviewMention[] = [];
  #marked: number | undefined;

  constructor(label: string, onPick?: (path: string, line: number) => void) {
    const pick = ({ state }: EditorView, position: number): boolean => {
      const line = state.doc.lineAt(position).number;
      const span = this.#spanAround(line);
      const mention = this.#mentionAt(line);
      if (span) onPick?.(span.path, Math.max(1, Math.min(line - span.line + 1, span.size.lines)));
      if (mention) onPick?.(mention.path, 1);
      return true;
    };
    this.view = new EditorView({
      extensions: [
        keymap.of([{ key: "Enter", run: (view) => pick(view, view.state.selection.main.head) }]),
        basics(label, true),
        markdown,
        EditorView.decorations.of((view) => this.#colour(view)),
        EditorView.domEventHandlers({
          // After a tap, the cursor has not moved yet. A drag selects, and picks nothing.
          click: (event, view) =>
            !view.state.selection.main.empty || pick(view, view.posAtCoords(event, false)),
        }),
        EditorView.editorAttributes.of({ class: onPick ? "contract linked" : "contract" }),
      ],
    });
  }

  show({ text, layers }: Contract, mentions: PreviewMention[] = []): void {
    const changes = smallestChange(this.#text, text);
    this.#text = text;
    this.#spans = layers;
    this.#mentions = mentions;
    this.view.dispatch({ changes });
  }

  /** Marks the line that a line of a file became, and brings it into view. */
  follow(path: string, line: number): void {
    const span = this.#spans.find((candidate) => candidate.path === path);
    const mention = this.#mentions.find((candidate) => candidate.path === path);
    const marked = span ? span.line + Math.min(line, span.size.lines) - 1 : mention?.line;
    if (marked !== this.#marked) {
      this.#marked = marked;
      this.view.dispatch({});
    }
    if (marked === undefined) return;
    const { from } = lineOf(this.view.state, marked);
    this.#reveal(from);
    // Lines that have never been drawn have estimated heights, so the first scroll may fall short.
    requestAnimationFrame(() => requestAnimationFrame(() => this.#marked === marked && this.#reveal(from)));
  }

  /** Scrolls only this view. CodeMirror's own scrolling would also move the page away from the editor. */
  #reveal(from: number): void {
    this.view.requestMeasure({
      read: (view) => ({
        block: view.lineBlockAt(Math.min(from, view.state.doc.length)),
        box: view.scrollDOM,
      }),
      write: ({ block, box }) => {
        // Some of what follows the line should show too.
        const isVisible =
          block.top >= box.scrollTop && block.bottom <= box.scrollTop + box.clientHeight * 0.75;
        if (!isVisible) box.scrollTop = block.top - box.clientHeight / 3;
      },
      key: this,
    });
  }

  /** A layer's labels stand on the lines just before and after it. */
  #spanAround(line: number): Span | undefined {
    return this.#spans.find((span) => line >= span.line - 1 && line <= span.line + span.size.lines);
  }

  #mentionAt(line: number): PreviewMention | undefined {
    return this.#mentions.find((mention) => mention.line === line);
  }

  #colour({ state, viewport }: EditorView): DecorationSet {
    const builder = new RangeSetBuilder<Decoration>();
    const last = state.doc.lineAt(viewport.to).number;
    for (let line = state.doc.lineAt(viewport.from).number; line <= last; line++) {
      const span = this.#spanAround(line);
      const classes = span ? ["layer", `kind-${span.kind}`] : ["composed"];
      if (span && (line < span.line || line === span.line + span.size.lines)) classes.push("label");
      if (this.#mentionAt(line)) classes.push("mention", "kind-labels");
      if (line === this.#marked) classes.push("marked");
      const { from } = state.doc.line(line);
      builder.add(from, from, Decoration.line({ class: classes.join(" ") }));
    }
    return builder.finish();
  }
}

/** Replacing only what differs keeps the scroll position, and lets the view redraw a line or two. */
function smallestChange(before: string, after: string): ChangeSpec {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
