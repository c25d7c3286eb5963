// Syntax colouring as React elements, so that code never passes through HTML.

import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import bash from "highlight.js/lib/languages/bash";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import lua from "highlight.js/lib/languages/lua";
import markdown from "highlight.js/lib/languages/markdown";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import type { ReactNode } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { revealed } from "./format";

const grammars = {
  bash,
  css,
  diff,
  go,
  ini,
  javascript,
  json,
  lua,
  markdown,
  python,
  rust,
  sql,
  typescript,
  xml,
  yaml,
};
const lowlight = createLowlight(grammars);

/** Longer text stays plain: colouring it would hold up the window. */
const LONGEST = 40_000;

const FRONTMATTER = /^---\n.*?\n---\n/s;

/** `language` is a language's name or a file's extension. */
export function highlight(text: string, language: string | undefined): ReactNode {
  const code = revealed(text);
  if (!language || code.length > LONGEST || !lowlight.registered(language)) return code;
  const frontmatter = (language === "md" && FRONTMATTER.exec(code)?.[0]) || "";
  const tree = lowlight.highlight(language, code.slice(frontmatter.length));
  if (frontmatter) tree.children.unshift(...lowlight.highlight("yaml", frontmatter).children);
  return toJsxRuntime(tree, { Fragment, jsx, jsxs });
}

export const extensionOf = (path: string) => path.split(".").at(-1)?.toLowerCase();
