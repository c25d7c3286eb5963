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

// Those, and all else that draws nothing or passes for a space. Prose needs some of them, such as joiners.
const UNSEEN = /(?![\n\t ]|\r\n|\r$)[\p{Default_Ignorable_Code_Point}\p{Cc}\p{White_Space}]/gu;
const WITHIN_EMOJI =
  /\p{Extended_Pictographic}\p{Emoji_Modifier}?\ufe0f?(\u200d(?=\p{Extended_Pictographic}))?|\ufe0f\u20e3/gu;

const spell = (character: string) =>
  `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`;

/** Spells out the characters that would make a text differ from what a program or model reads. */
export const revealed = (text: string) => text.replaceAll(DECEPTIVE, spell);

/** For a review, where nothing may stay unseen. */
export const spelledOut = (text: string) => text.replaceAll(UNSEEN, spell);

/** Whether it has unseen characters other than those that emoji are made of. */
export const hidesSomething = (text: string) => text.replaceAll(WITHIN_EMOJI, "").search(UNSEEN) >= 0;
