import * as fc from "fast-check";

// No value here names a host, so nothing that is generated can lead to a request.

const ODD_TEXT = [
  ...["", " ", "\n", "a\r\nb", "\0", "\ud800", "x\udc00", "\ufeff", "\u202e", "\u0301", "İß😀ﬃ"],
  ...["__proto__", "constructor", "toString", "null", "undefined", "NaN", "true", "[]", "{}", "[["],
  ...['"', '""', '"a', "'", "*", "a*", "^a", "-a", "a AND", "NOT", "NEAR(a b", "title:a", "(", "+"],
  ...["%", "_", "%00", "%ff", "%ed%a0%80", "\\", "$&", "$[", "?1", "..", "../a", "/", "a//b", "#"],
  ...["T-0", "T--1", "T-99999999999999999999", "1e309", "-1", "0", "1.5", "9007199254740993"],
  ...["0000-01-01", "0001-01-01T00:00:00+23:59", "9999-12-31", "9999-12-31T23:59:59-23:59"],
  ...["+275760-09-13T00:00:00Z", "2026-02-30", "2026-12-31T23:59:60Z", "1969-12-31T24:00"],
  ...["a.md#", "a.md##x", "#Plan", "docket://", "docket://tasks/%", "docket://documents/%ff"],
  ...["x".repeat(99), "é".repeat(299), "%_".repeat(60), "😀".repeat(400), "a b ".repeat(120)],
  "w".repeat(3000),
];
const ODD_NUMBERS = [
  ...[0, -1, 1, 2, 3, 7, 0.5, 200, 2 ** 31, 2 ** 32, 999_999_999_999, 8e15, -8e15],
  ...[2 ** 53 - 1, 1 - 2 ** 53, 2 ** 53, 1e21, 1e308, 5e-324],
];
const ODD_SHAPES = [
  ...["null", "true", "false", "[]", "{}", "[null]", "[[1]]", '[{"toString":1}]', '{"length":1e9}'],
  ...['{"__proto__":{"polluted":1}}', '{"toJSON":1}'],
  `${"[".repeat(55)}${"]".repeat(55)}`,
];
/** Turning this into a string throws. */
const UNPRINTABLE = '{"toString":1,"valueOf":1}';
const MARKS = [...'"\\,:;{}[]\n\r\t\0%=.-_0 9aA/é'];

/** Seeded choices. Cases build on a workspace's state, so they are replayed by seed, not shrunk. */
export async function dice(seed) {
  const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed, numRuns });
  const texts = await sample(fc.string({ unit: "binary", maxLength: 12 }), 100);
  const values = await sample(fc.jsonValue({ maxDepth: 3 }), 100);

  let state = seed;
  const below = (count) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 8) % count;
  };
  const oneIn = (count) => below(count) === 0;
  const pick = (list) => list[below(list.length)];
  const text = () => pick(oneIn(6) ? texts : ODD_TEXT);
  const number = () => pick(ODD_NUMBERS);
  const shape = () =>
    oneIn(4) ? pick(values) : JSON.parse(oneIn(4) ? UNPRINTABLE : pick(ODD_SHAPES));
  const odd = () => pick([text, number, shape])();

  /** A copy with one part changed: mostly to an odd value of its own type, which gets further. */
  function bend(value) {
    if (typeof value === "string" && !oneIn(4)) return oneIn(4) ? value + text() : text();
    if (typeof value === "number" && !oneIn(4)) return number();
    if (value === null && !oneIn(3)) return number();
    if (typeof value !== "object" || value === null || oneIn(12)) return odd();
    const entries = Object.entries(value);
    const at = below(entries.length || 1);
    if (entries.length === 0 || oneIn(12))
      entries.push(oneIn(2) ? pick([...entries, ["0", 1]]) : [text(), odd()]);
    else if (oneIn(10)) entries.splice(at, 1);
    else entries[at] = [entries[at][0], bend(entries[at][1])];
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  /** A text with a part cut out, repeated, or written over. */
  function scramble(source) {
    const at = below(source.length + 1);
    const [head, tail] = [source.slice(0, at), source.slice(at)];
    return pick([
      () => head,
      () => head + tail.slice(1 + below(8)),
      () => head + pick(MARKS) + tail.slice(1),
      () => head + (source[below(source.length || 1)] ?? "") + tail.slice(1),
      () => head + tail.slice(0, below(200)) + tail,
      () => head + text() + tail,
    ])();
  }

  /** A value that fits a JSON schema. `known` holds likely values, by a pattern for their name. */
  function fitting(schema, known, name = "") {
    if (schema.anyOf) return fitting(pick(schema.anyOf), known, name);
    if (schema.enum) return pick(schema.enum);
    if (schema.properties) {
      const { properties, required = [] } = schema;
      const rarity = Math.max(2, Object.keys(properties).length >> 1);
      const chosen = Object.entries(properties).filter(
        ([key]) => required.includes(key) || oneIn(rarity),
      );
      return Object.fromEntries(chosen.map(([key, inner]) => [key, fitting(inner, known, key)]));
    }
    if (schema.type === "array")
      return Array.from({ length: 1 + below(3) }, () => fitting(schema.items ?? {}, known, name));
    if (schema.type === "boolean") return oneIn(2);
    const likely = known.find(([pattern]) => pattern.test(name))?.[1];
    if (likely) return pick(likely);
    if (schema.type === "object") return {};
    if (schema.type === "string") return oneIn(3) ? text() : pick(["plan", "alice", "me", "a"]);
    const { minimum = 0, maximum = 2 ** 53 - 1 } = schema;
    return oneIn(5) ? maximum : Math.min(minimum + below(8), maximum);
  }

  return { below, oneIn, pick, text, number, odd, bend, scramble, fitting };
}

/** As much of a text as HTTP lets a header hold. */
export const asHeader = (value) => `${value}`.replace(/[^\t -~]/g, "?");

/** Never "..", which a URL resolves to another route before it is sent. */
export const asSegment = (value) =>
  encodeURIComponent(`${value}`.toWellFormed()).replace(/^\.\.$/, "...");

export const asQuery = (values) =>
  new URLSearchParams(
    Object.entries(Object(values))
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );

export const toBase64 = (text) =>
  new TextEncoder().encode(text).toBase64({ alphabet: "base64url", omitPadding: true });

export const fromBase64 = (text) =>
  new TextDecoder().decode(Uint8Array.fromBase64(text, { alphabet: "base64url" }));

const [FNV_PRIME, FNV_INVERSE] = [0x01000193, 0x359c449b];

/** A cursor for the same query at another position. Its checksum can be wound back over the old one. */
export function resealed(cursor, move) {
  let [hash, at] = JSON.parse(fromBase64(cursor));
  const to = move(at);
  const codes = (position) =>
    `${JSON.stringify(position)}]`.split("").map((unit) => unit.charCodeAt(0));
  for (const code of codes(at).reverse()) hash = Math.imul(hash, FNV_INVERSE) ^ code;
  for (const code of codes(to)) hash = Math.imul(hash ^ code, FNV_PRIME);
  return toBase64(JSON.stringify([hash >>> 0, to]));
}
