// CodeMirror in Capdeck's colours. Use it through `CodeEditor`.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { markdown } from "@codemirror/lang-markdown";
import { yaml, yamlFrontmatter } from "@codemirror/lang-yaml";
import {
  bracketMatching,
  HighlightStyle,
  type Language,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { python } from "@codemirror/legacy-modes/mode/python";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { sqlite } from "@codemirror/legacy-modes/mode/sql";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";
import type { CodeEditorProps } from "./CodeEditor";

const languages: [string[], Language][] = [
  [["js", "mjs", "cjs", "json", "javascript"], javascript().language],
  [["ts", "typescript"], javascript({ typescript: true }).language],
  [["sh", "bash"], StreamLanguage.define(shell)],
  [["py", "python"], StreamLanguage.define(python)],
  [["yaml", "yml"], yaml().language],
  [["lua"], StreamLanguage.define(lua)],
  [["sql"], StreamLanguage.define(sqlite)],
];

const named = (name = "") => languages.find(([names]) => names.includes(name))?.[1] ?? null;

const support = (name: string | undefined) =>
  name === "md" ? yamlFrontmatter({ content: markdown({ codeLanguages: named }) }) : (named(name) ?? []);

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.meta, tags.processingInstruction], color: "var(--text-faint)" },
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.regexp, tags.monospace], color: "var(--code-string)" },
  { tag: tags.number, color: "var(--code-number)" },
  { tag: [tags.definition(tags.propertyName), tags.link], color: "var(--code-name)" },
  { tag: [tags.heading, tags.strong], fontWeight: "var(--strong)" },
]);

const look = EditorView.theme({
  "&": { height: "100%", background: "var(--sunken)", color: "var(--text)", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.65" },
  ".cm-content": { padding: "12px 12px 12px 0", caretColor: "var(--accent-text)" },
  ".cm-gutters": { border: "0", background: "none", color: "var(--text-faint)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "42px", paddingRight: "10px" },
  ".cm-activeLineGutter": { background: "none", color: "var(--text)" },
  ".cm-lintRange-error": { background: "var(--bad-wash)", textDecoration: "underline wavy var(--bad)" },
  ".cm-tooltip, .cm-panels": { borderColor: "var(--line)", background: "var(--raised)", color: "inherit" },
  ".cm-button, .cm-textfield": {
    border: "1px solid var(--line-strong)",
    borderRadius: "var(--radius)",
    background: "var(--surface)",
    color: "inherit",
    font: "var(--size-small) var(--font)",
  },
});

export default function CodeMirror({ label, initial, language, problem, onChange, onSave }: CodeEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const save = useEffectEvent(() => onSave?.());
  const start = useEffectEvent(() => initial);

  useEffect(() => {
    if (!host.current) return;
    // The content security policy admits no <style>. In a shadow root CodeMirror needs none.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const editor = new EditorView({
      root,
      parent: root,
      doc: start(),
      extensions: [
        lineNumbers(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        history(),
        bracketMatching(),
        support(language),
        syntaxHighlighting(colours),
        look,
        keymap.of([
          { key: "Mod-s", run: () => (save(), true) },
          ...defaultKeymap,
          ...historyKeymap,
          ...searchKeymap,
        ]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
      ],
    });
    view.current = editor;
    editor.focus();
    return () => editor.destroy();
  }, [label, language]);

  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const { doc } = editor.state;
    const marks = problem?.line
      ? [
          {
            ...doc.line(Math.min(problem.line, doc.lines)),
            severity: "error" as const,
            message: problem.cause,
          },
        ]
      : [];
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [problem]);

  return <div ref={host} className="code-editor" />;
}
