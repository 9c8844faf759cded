import type { Omissions } from "../omissions.ts";

/** Gives the Unicode character for a code in Symbol, Wingdings or Webdings. */
type DingbatTable = (font: string, code: number) => { string: string } | undefined;

const SYMBOL_FONT = /^(symbol|webdings|wingdings( [23])?)$/i;
/** Office stores a symbol font's characters either at their own codes, or this much higher. */
const PRIVATE_OFFSET = 0xf000;

/** The exact equivalents of some boxes and ticks are in few fonts, and nobody searches for them. */
const COMMON_FORMS = new Map([
  ["🗹", "☑"],
  ["🗷", "☒"],
  ["🗵", "☒"],
  ["⌧", "☒"],
  ["⮽", "☒"],
  ["◻", "☐"],
  ["□", "☐"],
  ["🞎", "☐"],
  ["🞏", "☐"],
  ["🗸", "✓"],
  ["🗶", "✗"],
  ["🗴", "✗"],
]);
const BOX_OR_TICK = /^[☐☑☒□◻❏❐❑❒✓✔✅✕✖✗✘❌❎]/u;

export function isSymbolFont(font: string | undefined): font is string {
  return SYMBOL_FONT.test(font ?? "");
}

export function checkBox(isTicked: boolean): string {
  return isTicked ? "☒" : "☐";
}

/** Reads text in the fonts that draw a symbol for each letter: in Wingdings, `þ` is a ticked box. */
export class Symbols {
  readonly #table: DingbatTable;
  readonly #omissions: Omissions;

  constructor(table: DingbatTable, omissions: Omissions) {
    this.#table = table;
    this.#omissions = omissions;
  }

  /** The text as it shows in `font`. A symbol that is not known is counted, and shows as U+FFFD. */
  decode(text: string, font: string | undefined): string {
    const symbols = isSymbolFont(font) ? /[!-\xff\uf020-\uf0ff]/g : /[\uf020-\uf0ff]/g;
    return text.replace(symbols, (character) => {
      const symbol = this.#lookUp(character, font);
      if (symbol === undefined) this.#omissions.add("symbol");
      return symbol ?? "\ufffd";
    });
  }

  /** The box, tick or cross that a bullet shows. Any other bullet is only decoration. */
  tickOf(bullet: string, font: string | undefined): string | undefined {
    const shown = this.#lookUp(bullet, font) ?? bullet;
    return BOX_OR_TICK.exec(shown)?.[0];
  }

  #lookUp(character: string, font: string | undefined): string | undefined {
    if (!isSymbolFont(font)) return undefined;
    const code = character.charCodeAt(0);
    const symbol = this.#table(font, code >= PRIVATE_OFFSET ? code - PRIVATE_OFFSET : code)?.string;
    return symbol && (COMMON_FORMS.get(symbol) ?? symbol);
  }
}
