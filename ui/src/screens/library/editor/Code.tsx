import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdown } from "@codemirror/lang-markdown";
import { yaml, yamlFrontmatter } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import { STYLE_NONCE } from "../../../nonce.ts";
import { useCoreWords } from "../../../words/core.ts";
import classes from "./Editor.module.css";
import { type Finding, isIn } from "./Findings.tsx";

const ink = (name: string) => `var(--mantine-color-${name}-text)`;

const COLOURS = HighlightStyle.define([
  { tag: tags.heading, color: ink("brand"), fontWeight: "600" },
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: ink("blue") },
  { tag: [tags.string, tags.monospace], color: ink("teal") },
  { tag: [tags.link, tags.url], color: ink("grape") },
  { tag: [tags.comment, tags.meta, tags.processingInstruction], color: "var(--mantine-color-dimmed)" },
  { tag: tags.strong, fontWeight: "600" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

const LOOK = EditorView.theme({
  "&": { height: "100%", fontSize: "0.8125rem" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", lineHeight: "1.65" },
  ".cm-content": { padding: "0.6rem 0", caretColor: "var(--mantine-color-text)" },
  ".cm-gutters": { border: "none", background: "var(--panel)", color: "var(--mantine-color-dimmed)" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 0.6rem 0 0.9rem" },
  ".cm-tooltip": { border: "1px solid var(--line)", background: "var(--panel)" },
  // The library draws these as `data:` images, which the content security policy refuses.
  ".cm-lintRange": {
    backgroundImage: "none !important",
    textDecoration: "underline dotted var(--mantine-color-dark-3)",
    textUnderlineOffset: "3px",
  },
  ".cm-lintRange-warning": { textDecoration: `underline wavy ${ink("orange")}` },
  ".cm-lintRange-error": { textDecoration: `underline wavy ${ink("red")}` },
});

const languageOf = (file: string) =>
  /\.md$/i.test(file)
    ? yamlFrontmatter({ content: markdown({ completeHTMLTags: false }) })
    : /\.ya?ml$/i.test(file)
      ? yaml()
      : [];

/** Chromium would carry the selection's colour over in a style attribute, which the content security policy refuses. */
const REPLACING = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** A change that came from the file, and not from the keyboard. */
const FROM_OUTSIDE = Annotation.define<true>();

export interface CodeHandle {
  goTo(line: number): void;
}

interface CodeProps {
  ref: Ref<CodeHandle>;
  file: string;
  label: string;
  text: string;
  /** The key to start at, in a file that defines several items. */
  entry?: string;
  isReadOnly?: boolean;
  findings?: readonly Finding[];
  onChange: (text: string) => void;
}

const lineOf = ({ state: { doc } }: EditorView, line: number) => doc.line(Math.max(1, Math.min(line, doc.lines)));

/** Tab is left to move the focus on. */
export function Code({ ref, file, label, text, entry, isReadOnly = false, findings, onChange }: CodeProps) {
  const box = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const say = useCoreWords();
  const changed = useEffectEvent(onChange);
  const first = useEffectEvent(() => text);

  useEffect(() => {
    const extensions = [
      EditorView.cspNonce.of(STYLE_NONCE),
      // A lone carriage return in the file stays what it is.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      // A wrapped line of YAML or code would look like one that is not indented.
      /\.(?:md|txt|j2)$/i.test(file) ? EditorView.lineWrapping : [],
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (docChanged && !transactions.some((one) => one.annotation(FROM_OUTSIDE))) changed(state.doc.toString());
      }),
      isReadOnly ? EditorState.readOnly.of(true) : REPLACING,
      lineNumbers(),
      highlightSpecialChars(),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      syntaxHighlighting(COLOURS),
      languageOf(file),
      LOOK,
    ];
    const made = (view.current = new EditorView({ parent: box.current!, doc: first(), extensions }));
    const anchor = entry === undefined ? -1 : `\n${first()}`.indexOf(`\n${entry}:`);
    if (anchor > 0)
      made.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start" }) });
    return () => made.destroy();
  }, [file, label, entry, isReadOnly]);

  useEffect(() => {
    const { state } = view.current!;
    if (state.doc.toString() === text) return;
    view.current!.dispatch({
      changes: { from: 0, to: state.doc.length, insert: text },
      selection: { anchor: Math.min(state.selection.main.head, text.length) },
      annotations: [FROM_OUTSIDE.of(true), Transaction.userEvent.of("reload")],
    });
  }, [text]);

  useEffect(() => {
    const marks = (findings ?? []).flatMap(({ line, severity, message, path }): Diagnostic[] => {
      if (line === undefined || !isIn(file, path)) return [];
      const { from, to } = lineOf(view.current!, line);
      return [{ from, to, severity, message: say(message).text }];
    });
    view.current!.dispatch(setDiagnostics(view.current!.state, marks));
  }, [findings, file, say]);

  useImperativeHandle(ref, () => ({
    goTo(line) {
      view.current!.dispatch({ selection: { anchor: lineOf(view.current!, line).from }, scrollIntoView: true });
      view.current!.focus();
    },
  }));

  return <div ref={box} className={classes.code} />;
}
