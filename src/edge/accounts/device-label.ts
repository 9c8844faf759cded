import type { Context } from "../context.ts";

// Browsers claim to be one another, so the order matters.
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrom|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
};

/** Enough for a person to tell their devices apart, such as "Firefox on Linux". */
export function deviceLabel({ req }: Context): string {
  const agent = req.header("user-agent") ?? "";
  const first = (known: Record<string, RegExp>) =>
    Object.keys(known).find((name) => known[name]?.test(agent));
  return [first(BROWSERS) ?? "A browser", first(SYSTEMS)].filter(Boolean).join(" on ");
}
