/**
 * What jschardet may answer, and TextDecoder's name for each. Other single-byte encodings are left
 * out, as it takes some Western texts for them, and would read `£5` as `Ł5`.
 */
export const DETECTABLE: Record<string, string> = {
  ascii: "utf-8",
  "utf-8": "utf-8",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  cp1252: "windows-1252",
  cp932: "shift_jis",
  euc_jis_2004: "euc-jp",
  iso2022_jp_2: "iso-2022-jp",
  cp949: "euc-kr",
  gb18030: "gb18030",
  big5hkscs: "big5",
};
