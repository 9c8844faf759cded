import { distance } from "fastest-levenshtein";

const encoder = new TextEncoder();

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** The longest start of `text` that fits in `bytes` of UTF-8. */
export function takeBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(bytes, 0))).read);
}

/** Moves an offset back if it would split a surrogate pair. */
export function characterStart(text: string, offset: number): number {
  const unit = text.charCodeAt(offset);
  return unit >= 0xdc00 && unit <= 0xdfff ? offset - 1 : offset;
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, characterStart(text, length))}…`;
}

/** A received value, short enough to quote in a message. */
export function quote(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(clip(value, 120));
  return clip(JSON.stringify(value) ?? "nothing", 120);
}

/** The form in which names compare equal regardless of case and Unicode form. */
export function fold(name: string): string {
  // The round trip through upper case maps ß to ss; sigma's lower case depends on its position.
  const lower = name.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase();
  return lower.replaceAll("ς", "σ").normalize("NFKC");
}

/** The candidates that `name` was most likely meant to be, best first. */
export function nearest(name: string, candidates: Iterable<string>, count = 1): string[] {
  const wanted = fold(clip(name, 300));
  const scored = [...candidates].map((candidate) => {
    const folded = fold(candidate);
    const unlikeness = distance(wanted, folded) / Math.max(wanted.length, folded.length);
    const contained = folded.includes(wanted) || wanted.includes(folded);
    return { candidate, score: contained ? unlikeness / 2 : unlikeness };
  });
  return scored
    .filter(({ score }) => score <= 0.6)
    .sort((a, b) => a.score - b.score)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** A sentence to append to a message, or nothing when no candidate is close. */
export function didYouMean(name: string, candidates: Iterable<string>, count = 1): string {
  const near = nearest(name, candidates, count);
  return near.length > 0 ? ` Did you mean ${near.map(quote).join(" or ")}?` : "";
}

/** Lists the first few items and counts the rest. */
export function listSome(items: readonly (string | number)[], most = 10, separator = ", "): string {
  const shown = items.slice(0, most).join(separator);
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function randomToken(bytes: number): string {
  return crypto.getRandomValues(new Uint8Array(bytes)).toHex();
}

/** FNV-1a. It tells mix-ups apart and guards nothing. Its values are stored, so it must never change. */
export function checksum(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return hash >>> 0;
}

export function storable(text: string): string {
  return text.isWellFormed() && !text.includes("\0")
    ? text
    : text.toWellFormed().replaceAll("\0", "\uFFFD");
}
