import { hasTooManyValues } from "../../model/json.ts";

// How text and lists are written in a cell, and read again.

/** Apostrophes before a formula get one more, so that taking one off is always right. */
const FORMULA = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const BETWEEN_ITEMS = /[,;|\n]/;

export function guarded(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function unguarded(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}

/** Items between commas, or JSON where those would not read back the same. */
export function listCell(items: string[]): string {
  const plain = items.every(
    (item) => item !== "" && !BETWEEN_ITEMS.test(item) && !item.startsWith("["),
  );
  return plain ? items.join(", ") : JSON.stringify(items);
}

export function jsonListIn(cell: string): unknown[] | undefined {
  if (!cell.startsWith("[") || hasTooManyValues(cell)) return undefined;
  try {
    return JSON.parse(cell);
  } catch {
    return undefined;
  }
}

export function listIn(cell: string): string[] {
  if (cell === "") return [];
  const json = jsonListIn(cell);
  const items = json?.every((item) => typeof item !== "object") ? json : cell.split(BETWEEN_ITEMS);
  return items.map((item) => `${item}`.trim()).filter((item) => item !== "");
}

/** Spaces part ids, as in `T-1 T-2`, but not the words of a title. */
export function referencesIn(cell: string): string[] {
  return listIn(cell).flatMap((item) => {
    if (!/\s/.test(item)) return item;
    const words = item.split(/\s+/);
    return words.every((word) => /\d/.test(word)) ? words : item;
  });
}
