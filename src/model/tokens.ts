// Budgets for what a model reads. A real tokenizer is megabytes, so this estimates, and errs high.

/** A run of Latin letters with at most one capital, up to three digits, or any other one character. */
const PIECE = /[A-Z]?[a-z]+|\d{1,3}|./gsu;

function costOf(piece: string): number {
  if (piece === " ") return 0.1;
  if (/^[A-Za-z]{2}/.test(piece)) return costOfWord(piece);
  if (/^\d/.test(piece)) return 1.5;
  if (/^[\u0370-\u06ff]/.test(piece)) return 0.7;
  if (/^[\u3400-\u4dbf\u{10000}-\u{10ffff}]/u.test(piece)) return 4;
  if (/^["\\]/.test(piece)) return 1.5;
  return /^[ -~]/.test(piece) ? 1 : 2;
}

/** Words that a tokenizer knows are one token. Rare letters and runs of consonants mark those that it does not. */
function costOfWord(word: string): number {
  const oddities =
    word.match(/[jkqvxz]|[^aeiouy](?=[^aeiouy]{2})|[aeiouy](?=[aeiouy]{2})/gi)?.length ?? 0;
  return Math.max(1, word.length / 4.5 + oddities * 0.45);
}

export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECE)) tokens += costOf(piece);
  return tokens;
}

/** A tokenizer has one token for each run of JSON's own punctuation, and for each of our keys. */
export function estimateJsonTokens(value: unknown): number {
  if (value === undefined) return 0;
  if (typeof value !== "object" || value === null) return 1 + estimateTokens(`${value}`);
  const keys = Array.isArray(value)
    ? []
    : Object.entries(value).filter(([, inner]) => inner !== undefined);
  const ofKeys = keys.reduce((tokens, [key]) => tokens + 1 + key.split("_").length, 0);
  return Object.values(value).reduce(
    (tokens, inner) => tokens + estimateJsonTokens(inner),
    ofKeys + 1,
  );
}

/** The start of a text that fits in some tokens, on one line. It ends in an ellipsis if it was cut. */
export function clipToTokens(whole: string, most: number): string {
  // No token is as long as this, and a note may be very long.
  const text = whole
    .slice(0, Math.max(most, 1) * 20)
    .toWellFormed()
    .replace(/\s+/g, " ")
    .trim();
  if (whole.length <= most * 20 && estimateTokens(text) <= most) return text;
  let tokens = 1;
  for (const { 0: piece, index } of text.matchAll(PIECE)) {
    tokens += costOf(piece);
    if (tokens > most)
      return `${text.slice(0, index || Math.min(2 * most, piece.length - 1)).trimEnd()}…`.toWellFormed();
  }
  return `${text}…`;
}

/** Shares a budget between texts. Short ones get what they need, and the others share the rest equally. */
export function fairShare(needs: number[], budget: number): number {
  let left = budget;
  for (const [index, need] of needs.toSorted((a, b) => a - b).entries()) {
    const share = left / (needs.length - index);
    if (need > share) return share;
    left -= need;
  }
  return budget;
}
