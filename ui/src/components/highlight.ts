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

type Tree = ReturnType<typeof lowlight.highlight>;
type Nodes = Tree["children"];

/** A stretch of the text to wrap in a `<mark>`. */
export type Mark = { from: number; to: number; className: string };

/** `language` is a language's name or a file's extension. */
export function highlight(text: string, language: string | undefined, marks: Mark[] = []): ReactNode {
  const children = marks.reduce(marked, coloured(revealed(text), language));
  return toJsxRuntime({ type: "root", children }, { Fragment, jsx, jsxs });
}

function coloured(code: string, language: string | undefined): Nodes {
  if (!language || code.length > LONGEST || !lowlight.registered(language))
    return [{ type: "text", value: code }];
  const frontmatter = (language === "md" && FRONTMATTER.exec(code)?.[0]) || "";
  const body = lowlight.highlight(language, code.slice(frontmatter.length)).children;
  return frontmatter ? [...lowlight.highlight("yaml", frontmatter).children, ...body] : body;
}

function marked(nodes: Nodes, { from, to, className }: Mark): Nodes {
  let offset = 0;
  const visit = (node: Nodes[number]): Nodes => {
    if (node.type === "element")
      return [{ ...node, children: node.children.flatMap(visit) as typeof node.children }];
    if (node.type !== "text") return [node];
    const [start, end] = [Math.max(from - offset, 0), Math.min(to - offset, node.value.length)];
    offset += node.value.length;
    if (start >= end) return [node];
    const part = (...range: number[]) => ({ type: "text" as const, value: node.value.slice(...range) });
    const children = [part(start, end)];
    return [
      part(0, start),
      { type: "element", tagName: "mark", properties: { className: [className] }, children },
      part(end),
    ];
  };
  return nodes.flatMap(visit);
}

export const extensionOf = (path: string) => path.split(".").at(-1)?.toLowerCase();
