import { listSome } from "../../model/text.ts";

// Characters that cannot be seen, or that pass for others, and their names.

/** Each character's plain name, and what it passes for. One that passes for nothing is invisible or a space. */
const KNOWN: Record<string, [name: string, likeness: string]> = {
  "\t": ["tab", ""],
  "\n": ["line feed", ""],
  "\f": ["form feed", ""],
  "\r": ["carriage return", ""],
  "\u001b": ["escape", ""],
  " ": ["space", ""],
  "\u0085": ["next line", ""],
  "\u00a0": ["no-break space", ""],
  "\u00ad": ["soft hyphen", ""],
  "\u2002": ["en space", ""],
  "\u2003": ["em space", ""],
  "\u2007": ["figure space", ""],
  "\u2009": ["thin space", ""],
  "\u200a": ["hair space", ""],
  "\u200b": ["zero-width space", ""],
  "\u200c": ["zero-width non-joiner", ""],
  "\u200d": ["zero-width joiner", ""],
  "\u200e": ["left-to-right mark", ""],
  "\u200f": ["right-to-left mark", ""],
  "\u2028": ["line separator", ""],
  "\u2029": ["paragraph separator", ""],
  "\u202f": ["narrow no-break space", ""],
  "\u2060": ["word joiner", ""],
  "\u3000": ["ideographic space", ""],
  "\ufeff": ["byte order mark", ""],
  "'": ["straight apostrophe", "'"],
  "\u00b4": ["acute accent", "'"],
  "\u02bc": ["modifier letter apostrophe", "'"],
  "\u2018": ["left single quotation mark", "'"],
  "\u2019": ["right single quotation mark", "'"],
  "\u2032": ["prime", "'"],
  '"': ["straight quotation mark", '"'],
  "\u201c": ["left double quotation mark", '"'],
  "\u201d": ["right double quotation mark", '"'],
  "\u201e": ["low double quotation mark", '"'],
  "\u2033": ["double prime", '"'],
  "-": ["hyphen-minus", "-"],
  "\u2010": ["hyphen", "-"],
  "\u2011": ["non-breaking hyphen", "-"],
  "\u2012": ["figure dash", "-"],
  "\u2013": ["en dash", "-"],
  "\u2014": ["em dash", "-"],
  "\u2015": ["horizontal bar", "-"],
  "\u2212": ["minus sign", "-"],
  "\u00b5": ["micro sign", "\u03bc"],
  "\u00d7": ["multiplication sign", "x"],
  "\u037e": ["Greek question mark", ";"],
  "\u2026": ["ellipsis", "..."],
  "\u2044": ["fraction slash", "/"],
  "\u2215": ["division slash", "/"],
  "\u0300": ["combining grave accent", "\u0300"],
  "\u0301": ["combining acute accent", "\u0301"],
  "\u0302": ["combining circumflex", "\u0302"],
  "\u0303": ["combining tilde", "\u0303"],
  "\u0308": ["combining diaeresis", "\u0308"],
  "\u030a": ["combining ring", "\u030a"],
  "\u0327": ["combining cedilla", "\u0327"],
};

/** The name of any other character is that of the first of these classes that it is in. */
const CLASSES: [name: string, members: RegExp][] = [
  ["variation selector", /\p{Variation_Selector}/u],
  ["text direction control", /\p{Bidi_Control}/u],
  ["special space", /\s/],
  ["control character", /\p{Cc}/u],
  ["invisible character", /\p{Default_Ignorable_Code_Point}/u],
  ["combining mark", /\p{M}/u],
  ["full-width", /[\uff01-\uff5e]/],
  ["ligature", /[\ufb00-\ufb06]/],
  ["Cyrillic letter", /\p{sc=Cyrillic}/u],
  ["Greek letter", /\p{sc=Greek}/u],
  ["Latin letter", /\p{sc=Latin}/u],
  ["letter", /\p{L}/u],
  ["digit", /\p{N}/u],
];

/** Cyrillic and then Greek letters, above the Latin ones that they pass for. */
const FOREIGN = "аеорсухіјѕАВЕКМНОРСТХІЈЅονΑΒΕΖΗΙΚΜΝΟΡΤΥΧ";
const LATIN = "aeopcyxijsABEKMHOPCTXIJSovABEZHIKMNOPTYX";

const UNSEEN = /[\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u;
const MOST_NAMED = 4;

/** Any character but those of printable ASCII, which are what they seem. */
export const DOUBTFUL = /[^!-~]/gu;

/** What a character passes for, which is nothing if it is invisible or white space. */
export function likenessOf(character: string): string {
  const known = KNOWN[character];
  if (known) return known[1];
  if (UNSEEN.test(character)) return "";
  const parts = [...character.normalize("NFKD")];
  return parts.map((part) => LATIN[FOREIGN.indexOf(part)] ?? part).join("");
}

function nameOf(character: string): string {
  const known = KNOWN[character];
  if (known) return known[0];
  const [name = "sign"] = CLASSES.find(([, members]) => members.test(character)) ?? [];
  return UNSEEN.test(character) || /\p{M}/u.test(character) ? name : `${name} ${character}`;
}

/** Such as `U+00A0 (no-break space)`, or `4 × U+0020 (space)`. */
export function nameCharacters(text: string): string {
  const runs = Array.from(text.matchAll(/(.)\1*/gsu), ([run, character = ""]) => {
    const count = run.length / character.length;
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `${count > 1 ? `${count} × ` : ""}U+${code} (${nameOf(character)})`;
  });
  return listSome(runs, MOST_NAMED, " + ");
}
