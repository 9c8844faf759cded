import type { Omissions } from "../omissions.ts";

type Numeral = (number: number) => string | undefined;

/** Office counts no further than this, and letters past it would make very long labels. */
const LARGEST_NUMBER = 32_767;

const LATIN = "abcdefghijklmnopqrstuvwxyz";
const RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя";
const CHINESE_DIGITS = "〇一二三四五六七八九";
const ROMAN = Object.entries({
  ...{ m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90 },
  ...{ l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 },
});
const UNITS =
  "Zero One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen".split(
    " ",
  );
const TENS = "Twenty Thirty Forty Fifty Sixty Seventy Eighty Ninety".split(" ");
/** The first that matches makes an ordinal of a number in words: Three becomes Third, and Nine, Ninth. */
const ORDINAL_ENDINGS: [RegExp, string][] = [
  [/One$/, "First"],
  [/one$/, "first"],
  [/Two$/, "Second"],
  [/two$/, "second"],
  [/ree$/, "ird"],
  [/ve$/, "fth"],
  [/y$/, "ieth"],
  [/(?<=[Nn]in)e$|t$|$/, "th"],
];

/** By the names that Word gives its number formats. */
const NUMERALS = new Map<string, Numeral>(
  Object.entries({
    none: () => "",
    decimal: String,
    decimalHalfWidth: String,
    decimalZero: padded(2),
    "001, 002, 003, ...": padded(3),
    "0001, 0002, 0003, ...": padded(4),
    "00001, 00002, 00003, ...": padded(5),
    numberInDash: (number) => `- ${number} -`,
    lowerRoman: roman,
    upperRoman: upperCase(roman),
    lowerLetter: repeating(LATIN),
    upperLetter: upperCase(repeating(LATIN)),
    russianLower: repeating(RUSSIAN),
    russianUpper: upperCase(repeating(RUSSIAN)),
    chicago: repeating("*†‡§"),
    ordinal,
    cardinalText: inWords,
    ordinalText: ordinalInWords,
    decimalFullWidth: withDigits("０１２３４５６７８９"),
    thaiNumbers: withDigits("๐๑๒๓๔๕๖๗๘๙"),
    hindiNumbers: withDigits("०१२३४५६७८९"),
    ideographDigital: withDigits(CHINESE_DIGITS),
    chineseCounting: chinese,
    chineseCountingThousand: chinese,
    taiwaneseCountingThousand: chinese,
    japaneseCounting: chinese,
    decimalEnclosedCircle: oneOf("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    decimalEnclosedCircleChinese: oneOf("①②③④⑤⑥⑦⑧⑨⑩"),
    ideographTraditional: oneOf("甲乙丙丁戊己庚辛壬癸"),
    ganada: oneOf("가나다라마바사아자차카타파하"),
  } satisfies Record<string, Numeral>),
);

/** A number as a format writes it. Where that is not known, it is in digits, with a warning. */
export function formatNumber(number: number, format: string, omissions: Omissions): string {
  const isInRange = number >= 0 && number <= LARGEST_NUMBER;
  const numeral = isInRange ? NUMERALS.get(format)?.(number) : String(number);
  if (numeral !== undefined) return numeral;
  omissions.warn(
    "Some list or note numbers are shown as 1, 2, 3, where the file uses other signs.",
  );
  return String(number);
}

function padded(width: number): Numeral {
  return (number) => String(number).padStart(width, "0");
}

function upperCase(numeral: Numeral): Numeral {
  return (number) => numeral(number)?.toUpperCase();
}

function oneOf(signs: string): Numeral {
  return (number) => signs[number - 1];
}

function withDigits(digits: string): Numeral {
  return (number) => String(number).replace(/\d/g, (digit) => digits.charAt(Number(digit)));
}

/** After z come aa, bb and cc. */
function repeating(letters: string): Numeral {
  return (number) =>
    letters[(number - 1) % letters.length]?.repeat(Math.ceil(number / letters.length));
}

export function roman(number: number): string {
  let numeral = "";
  let rest = number;
  for (const [letters, value] of ROMAN) {
    numeral += letters.repeat(Math.floor(rest / value));
    rest %= value;
  }
  return numeral || "0";
}

function ordinal(number: number): string {
  const isTeen = Math.floor(number / 10) % 10 === 1;
  const ending = isTeen ? undefined : ["th", "st", "nd", "rd"][number % 10];
  return `${number}${ending ?? "th"}`;
}

function inWords(number: number): string | undefined {
  if (number < 20) return UNITS[number];
  const tens = TENS[Math.floor(number / 10) - 2];
  return tens && number % 10 > 0 ? `${tens}-${UNITS[number % 10]?.toLowerCase()}` : tens;
}

function ordinalInWords(number: number): string | undefined {
  const words = inWords(number);
  const rule = ORDINAL_ENDINGS.find(([ending]) => ending.test(words ?? ""));
  return rule && words?.replace(...rule);
}

function chinese(number: number): string | undefined {
  if (number < 10) return CHINESE_DIGITS[number];
  if (number > 99) return undefined;
  const tens = number < 20 ? "" : CHINESE_DIGITS[Math.floor(number / 10)];
  const units = number % 10 === 0 ? "" : CHINESE_DIGITS[number % 10];
  return `${tens}十${units}`;
}
