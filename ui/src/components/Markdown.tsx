// Shows HTML that the core rendered from Markdown and sanitised. Never give it HTML from elsewhere.

import { createElement, Fragment, type MouseEvent, type ReactNode, useMemo } from "react";
import { CodeBlock } from "./CodeBlock";
import { revealed } from "./format";
import "./Markdown.css";

type MarkdownProps = { html: string; onOpenFile?: (path: string) => void };

export function Markdown({ html, onOpenFile }: MarkdownProps) {
  const content = useMemo(() => childrenOf(new DOMParser().parseFromString(html, "text/html").body), [html]);

  // The shell sends web and mail addresses to the browser; the others point into the capability.
  function followLink(event: MouseEvent<HTMLElement>) {
    const href = (event.target as Element).closest("a")?.getAttribute("href");
    if (href == null || /^(https?|mailto):/i.test(href)) return;
    event.preventDefault();
    const [path = "", anchor = ""] = href.split("#").map(decoded);
    if (path) return onOpenFile?.(path);
    const headings = [...event.currentTarget.querySelectorAll("h1, h2, h3, h4, h5, h6")];
    headings.find((heading) => letters(heading.textContent) === letters(anchor))?.scrollIntoView();
  }

  return (
    <div className="markdown" role="presentation" onClick={followLink}>
      {content}
    </div>
  );
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

const letters = (text: string) => text.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, "");

const TAGS = new Set(
  "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p strong table tbody td th thead tr ul".split(" "),
);

/** Builds React elements of known tags alone, so that code blocks are real ones and no attribute comes along. */
function toElement(node: Node): ReactNode {
  if (!(node instanceof Element)) return node instanceof Text ? revealed(node.data) : null;
  const tag = node.localName;
  if (tag === "pre") {
    const language = node.querySelector("code")?.className.replace("language-", "");
    return <CodeBlock code={node.textContent} language={language} />;
  }
  if (!TAGS.has(tag)) return childrenOf(node);
  const href = (tag === "a" && node.getAttribute("href")) || undefined;
  const props = {
    href,
    title: href,
    start: node.getAttribute("start") ?? undefined,
    tabIndex: tag === "table" ? 0 : undefined,
  };
  return createElement(tag, props, ...Array.from(node.childNodes, toElement));
}

const childrenOf = (node: Node) => createElement(Fragment, null, ...Array.from(node.childNodes, toElement));
