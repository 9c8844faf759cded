const SCRIPTS = new Map([
  ["utf-8", "Unicode"],
  ["utf-16le", "Unicode"],
  ["utf-16be", "Unicode"],
  ["windows-1252", "Western European"],
  ["macintosh", "Western European"],
  ["windows-1250", "Central European"],
  ["iso-8859-2", "Central European"],
  ["windows-1257", "Baltic"],
  ["windows-1251", "Cyrillic"],
  ["koi8-r", "Cyrillic"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["windows-874", "Thai"],
  ["windows-1258", "Vietnamese"],
  ["shift_jis", "Japanese"],
  ["euc-jp", "Japanese"],
  ["gb18030", "Simplified Chinese"],
  ["big5", "Traditional Chinese"],
  ["euc-kr", "Korean"],
]);

/** The options of a picker of encodings. */
export const ENCODINGS = [...SCRIPTS].map(
  ([name, script]) => [name, `${script} (${name})`] as const,
);
