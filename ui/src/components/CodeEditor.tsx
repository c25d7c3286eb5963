// A code editor. CodeMirror is large, so it loads when the first one opens.

import { lazy, Suspense } from "react";
import { Loading } from "./status";

export type CodeEditorProps = {
  label: string;
  /** The text to start from. Give the editor a new `key` to start again. */
  initial: string;
  /** A file's extension. */
  language: string | undefined;
  /** Underlined on its line, counted from 1. */
  problem?: { line: number | null; cause: string } | null;
  onChange: (text: string) => void;
  onSave?: () => void;
};

const CodeMirror = lazy(() => import("./CodeMirror"));

/** Fills its parent, which must have a height. */
export function CodeEditor(props: CodeEditorProps) {
  return (
    <Suspense fallback={<Loading />}>
      <CodeMirror {...props} />
    </Suspense>
  );
}
