// Numbers, sizes and times as a person reads them.

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount.toLocaleString()} ${amount === 1 ? singular : plural}`;
}

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

// Direction overrides, line separators and tag characters: they can hide or reorder what code and models read.
const DECEPTIVE = /[\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]|\r(?!\n|$)/gu;

/** Spells out the characters that would make a review differ from what runs. */
export const revealed = (text: string) =>
  text.replaceAll(
    DECEPTIVE,
    (character) => `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`,
  );
