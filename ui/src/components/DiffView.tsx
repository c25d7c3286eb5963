// The core's file diffs, side by side or unified. The choice is remembered.

import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { DiffLine, FileDiff } from "../api";
import { usePreferences } from "../frame/preferences";
import { Button } from "./Button";
import { Segmented } from "./fields";
import { count, spelledOut } from "./format";
import { extensionOf, highlight, type Mark } from "./highlight";
import { Badge } from "./status";
import "./code.css";
import "./DiffView.css";

const layouts = [
  { value: "split", label: "Side by side" },
  { value: "unified", label: "Unified" },
] as const;

const OPEN_FILES = 8;
const LINES_AT_ONCE = 600;

export function DiffView({ files, unit = "file" }: { files: readonly FileDiff[]; unit?: string }) {
  const layout = usePreferences((preferences) => preferences.diffLayout);
  if (files.length === 0) return <p className="soft">No {unit} differs.</p>;
  return (
    <div className="stack">
      <div className="row">
        <span className="grow soft">{count(files.length, unit)} changed</span>
        <Segmented
          label="Diff layout"
          value={layout}
          options={layouts}
          onChange={(diffLayout) => usePreferences.setState({ diffLayout })}
        />
      </div>
      {files.map((file, index) => (
        <ChangedFile key={file.path} file={file} split={layout === "split"} startsOpen={index < OPEN_FILES} />
      ))}
    </div>
  );
}

function ChangedFile({ file, split, startsOpen }: { file: FileDiff; split: boolean; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  const lines = file.hunks.flat();
  return (
    <div className="diff">
      <button type="button" className="row diff-header" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        <span className="mono truncate">{spelledOut(file.path)}</span>
        {file.status === "added" && <Badge tone="good">New</Badge>}
        {file.status === "removed" && <Badge tone="bad">Deleted</Badge>}
        <span className="grow" />
        <span className="mono good">+{lines.filter((line) => line.old === null).length}</span>
        <span className="mono bad">−{lines.filter((line) => line.new === null).length}</span>
      </button>
      {open && file.note && <p className="diff-note">{file.note}</p>}
      {open && <Hunks file={file} split={split && file.status === "changed"} />}
    </div>
  );
}

function Hunks({ file, split }: { file: FileDiff; split: boolean }) {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const language = extensionOf(file.path);
  const shown: DiffLine[][] = [];
  let room = limit;
  for (const lines of file.hunks) {
    if (room > 0) shown.push(lines.slice(0, room));
    room -= lines.length;
  }
  return (
    <>
      {shown.map((lines, hunk) => (
        <Hunk key={hunk} lines={lines} split={split} language={language} />
      ))}
      {room < 0 && (
        <div className="row diff-note">
          <span className="grow">{count(-room, "more line")} not shown yet</span>
          <Button onClick={() => setLimit(limit * 4)}>Show more</Button>
        </div>
      )}
    </>
  );
}

function Hunk({
  lines,
  split,
  language,
}: {
  lines: DiffLine[];
  split: boolean;
  language: string | undefined;
}) {
  const pairs = sideBySide(lines);
  const partners = new Map(
    pairs.flatMap(([left, right]) => [
      [left, right],
      [right, left],
    ]),
  );
  const draw = (key: string, line: DiffLine | undefined, sides: LineProps["sides"]) => (
    <Line key={key} line={line} partner={partners.get(line)} sides={sides} language={language} />
  );
  return (
    <div className={split ? "diff-hunk diff-split" : "diff-hunk"}>
      {split
        ? pairs.flatMap(([left, right], row) => [
            draw(`old ${row}`, left, ["old"]),
            draw(`new ${row}`, right, ["new"]),
          ])
        : lines.map((line, row) => draw(String(row), line, ["old", "new"]))}
    </div>
  );
}

/** Puts each added line beside the removed line that it follows, if there is one. */
function sideBySide(lines: DiffLine[]): (DiffLine | undefined)[][] {
  const pairs: (DiffLine | undefined)[][] = [];
  let unpaired = 0;
  for (const line of lines) {
    if (line.new === null) pairs.push([line, undefined]);
    else if (line.old !== null) unpaired = pairs.push([line, line]);
    else {
      pairs[unpaired] = [pairs[unpaired]?.[0], line];
      unpaired += 1;
    }
  }
  return pairs;
}

const WORD = /‹U\+\w+›|[\p{L}\p{N}_]+|./gsu;
const MOST_MARKS = 40;

/** What lies between the words that a line shares with its partner at both ends. */
function changedWords(text: string, partner: string): Mark[] {
  const [own, other] = [text.match(WORD) ?? [], partner.match(WORD) ?? []];
  const shorter = Math.min(own.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && own[head] === other[head]) head += 1;
  while (head + tail < shorter && own.at(-1 - tail) === other.at(-1 - tail)) tail += 1;
  const [start, end] = [own.slice(0, head).join(""), own.slice(own.length - tail).join("")];
  return (start + end).trim()
    ? [{ from: start.length, to: text.length - end.length, className: "diff-words" }]
    : [];
}

function marksOf(text: string, partner: string | undefined): Mark[] {
  const spelled = [...text.matchAll(/(‹U\+\w+›)+/g)].slice(0, MOST_MARKS);
  return [
    ...(partner === undefined ? [] : changedWords(text, spelledOut(partner))),
    ...spelled.map((found) => ({
      from: found.index,
      to: found.index + found[0].length,
      className: "diff-unseen",
    })),
  ];
}

type LineProps = {
  line: DiffLine | undefined;
  partner: DiffLine | undefined;
  sides: ("old" | "new")[];
  language: string | undefined;
};

function Line({ line, partner, sides, language }: LineProps) {
  if (!line) return <div className="diff-gap" />;
  const [change, sign] =
    line.old === null ? ["added", "+"] : line.new === null ? ["removed", "−"] : ["same", ""];
  const text = spelledOut(line.text);
  const marks = marksOf(text, partner === line ? undefined : partner?.text);
  return (
    <div className={`diff-line diff-${change}`}>
      {sides.map((side) => (
        <span key={side} className="diff-number" aria-hidden>
          {line[side]}
        </span>
      ))}
      <span className="diff-sign">{sign}</span>
      <code className="grow">{highlight(text, line.language ?? language, marks)}</code>
    </div>
  );
}
