import { history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, diagnosticCount, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  placeholder,
} from "@codemirror/view";
import type { Finding, PreviewFile } from "../engine";
import { basics, cursorLine, lineOf, markdown, rules } from "./setup";

const SEVERITIES: Record<Finding["severity"], Diagnostic["severity"]> = {
  note: "info",
  guess: "warning",
  warning: "warning",
  error: "error",
};

export interface SourceEvents {
  edited(path: string, text: string): void;
  moved(line: number): void;
}

/** A browser brings the editor into view when Tab reaches it, but not the cursor inside it. */
function revealCursorAfterTab(event: KeyboardEvent, view: EditorView): void {
  if (event.key === "Tab") view.dispatch({ scrollIntoView: true });
}

/** One view for all files, each of which keeps its own cursor and undo history. */
export class SourceEditor {
  readonly view = new EditorView();
  readonly #events: SourceEvents;
  readonly #states = new Map<string, EditorState>();
  #path: string | undefined;

  constructor(events: SourceEvents) {
    this.#events = events;
  }

  open(file: PreviewFile, text: string): void {
    if (this.#path !== undefined) this.#states.set(this.#path, this.view.state);
    const kept = this.#states.get(file.path);
    this.#path = file.path;
    this.view.setState(kept?.doc.toString() === text ? kept : this.#newState(file, text));
  }

  goTo(line: number): void {
    const anchor = lineOf(this.view.state, line).from;
    this.view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
  }

  mark(findings: Finding[]): void {
    const { state } = this.view;
    const diagnostics = findings.flatMap(({ path, line, severity, message }): Diagnostic[] => {
      if (path !== this.#path || line === null) return [];
      const { from, to } = lineOf(state, line);
      return [{ from, to, message, severity: SEVERITIES[severity] }];
    });
    if (diagnostics.length + diagnosticCount(state) > 0)
      this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  #newState(file: PreviewFile, doc: string): EditorState {
    return EditorState.create({
      doc,
      extensions: [
        lintGutter(),
        basics(`Text of ${file.path}`, file.editInstead !== null),
        file.path.endsWith(".toml") ? rules : markdown,
        history(),
        keymap.of(historyKeymap),
        highlightActiveLine(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        placeholder("Write here. A blank file is skipped."),
        EditorView.domEventHandlers({ keyup: revealCursorAfterTab }),
        EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
          if (docChanged) this.#events.edited(file.path, state.doc.toString());
          if (docChanged || selectionSet) this.#events.moved(cursorLine(state));
        }),
      ],
    });
  }
}
