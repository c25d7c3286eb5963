// Code, output or an error's text, with a Copy button.

import { clsx } from "clsx";
import { useMemo } from "react";
import { CopyButton } from "./Button";
import { highlight } from "./highlight";
import "./code.css";

type CodeProps = {
  code: string;
  /** A language's name or a file's extension. */
  language?: string;
  /** Numbers the lines, and lets long ones scroll instead of wrapping. */
  numbered?: boolean;
  firstLine?: number;
};

export function CodeBlock({ code, language, numbered, firstLine = 1 }: CodeProps) {
  const text = useMemo(() => code.replace(/\r\n/g, "\n").replace(/\n$/, ""), [code]);
  const coloured = useMemo(() => highlight(text, language), [text, language]);
  const numbers = useMemo(
    () =>
      numbered &&
      text
        .split("\n")
        .map((_, index) => index + firstLine)
        .join("\n"),
    [text, numbered, firstLine],
  );
  return (
    <div className={clsx("code", numbered && "code-numbered")}>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must reach what scrolls */}
      <pre tabIndex={numbered ? 0 : undefined}>
        {numbers && (
          <span className="code-numbers" aria-hidden>
            {numbers}
          </span>
        )}
        <code>{coloured}</code>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}
