import { DAY, SECOND } from "../model/limits.ts";

// A workbook holds a duration as it holds a date, in days. Only a format such as [h]:mm tells them apart.

const BUILT_IN = "46";
const CELL =
  /<((?:\w+:)?)c\s([^<>]*)>((?:<\1f[^<>]*>(?:[^<]*<\/\1f>)?)?)<\1v>(-?[\d.]+(?:e[-+]?\d+)?)<\/\1v>/gi;

const attribute = (tag: string, name: string) => new RegExp(`\\b${name}="([^"]*)"`).exec(tag)?.[1];

/** The numbers of the cell styles that show elapsed time. */
export function durationStyles(xml: string): Set<number> {
  const custom = (xml.match(/<(?:\w+:)?numFmt\s[^<>]*>/g) ?? [])
    .filter((tag) => /\[(h+|m+|s+)\]/i.test(attribute(tag, "formatCode") ?? ""))
    .map((tag) => attribute(tag, "numFmtId"));
  const formats = new Set([BUILT_IN, ...custom]);
  const styles = xml.split(/<\/?(?:\w+:)?cellXfs\b/)[1]?.match(/<(?:\w+:)?xf\b[^<>]*>/g) ?? [];
  return new Set(
    styles.flatMap((tag, index) => (formats.has(attribute(tag, "numFmtId") ?? "") ? index : [])),
  );
}

/** Rewrites the numbers of those styles as text, such as 36:00:00. */
export function withDurations(xml: string, styles: Set<number>): string {
  if (styles.size === 0) return xml;
  return xml.replace(CELL, (cell, prefix: string, attributes: string, _formula, days: string) => {
    const isNumber = (attribute(attributes, "t") ?? "n") === "n";
    if (!isNumber || !styles.has(Number(attribute(attributes, "s")))) return cell;
    const rest = attributes.replace(/\bt="n"/, "");
    return `<${prefix}c ${rest} t="str"><${prefix}v>${clockOf(Number(days))}</${prefix}v>`;
  });
}

function clockOf(days: number): string {
  const seconds = Math.round((Math.abs(days) * DAY) / SECOND);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return (
    (days < 0 ? "-" : "") + parts.map((part) => `${Math.floor(part)}`.padStart(2, "0")).join(":")
  );
}
