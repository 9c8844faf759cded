import { checkBox, type Symbols } from "../office/symbols.ts";
import { child, childrenNamed, integerOf, isOn, valueAt, type XmlElement } from "../office/xml.ts";
import type { Omissions } from "../omissions.ts";

/** A field has an instruction, such as `SEQ Figure`, and then the result that Word last showed. */
interface Field {
  instruction: string;
  /** The state of a form's check box or drop-down list. */
  form: XmlElement | undefined;
  isInResult: boolean;
  hasResult: boolean;
}

const MAX_DEPTH = 100;
const MAX_INSTRUCTION_LENGTH = 4096;
/** Fields that always show something, though Word may compute it only when it opens the file. */
const COMPUTED = /^(SEQ(?!.*\\h)|(PAGE|NOTE|STYLE)?REF|AUTONUM\w*|LISTNUM|DATE|TIME|TOC)\b|^=/i;

/** The fields that are open at a point of the text. They nest, and may span paragraphs. */
export class Fields {
  readonly #open: Field[] = [];
  readonly #symbols: Symbols;
  readonly #omissions: Omissions;

  constructor(symbols: Symbols, omissions: Omissions) {
    this.#symbols = symbols;
    this.#omissions = omissions;
  }

  begin(form?: XmlElement): void {
    if (this.#open.length >= MAX_DEPTH) throw new Error("Fields are nested too deeply.");
    this.#open.push({ instruction: "", form, isInResult: false, hasResult: false });
  }

  addInstruction(text: string): void {
    const field = this.#open.at(-1);
    if (field) field.instruction = (field.instruction + text).slice(0, MAX_INSTRUCTION_LENGTH);
  }

  startResult(): void {
    const field = this.#open.at(-1);
    if (field) field.isInResult = true;
  }

  /** Takes note of text at this point. Returns false if it belongs to an instruction, and is not shown. */
  shows(text: string): boolean {
    // The text is part of the result of each field that began after the last open instruction.
    for (const field of this.#open.toReversed()) {
      if (!field.isInResult) return false;
      field.hasResult ||= text !== "";
    }
    return true;
  }

  /** The address of the link that the text at this point is in. */
  link(): string | undefined {
    const field = this.#open.findLast(({ instruction }) => /^\s*HYPERLINK/i.test(instruction));
    if (!field) return undefined;
    const [, quoted, bare] = /^\s*\w+\s+(?:"([^"]*)"|([^\s\\]+))/.exec(field.instruction) ?? [];
    return withAnchor(quoted ?? bare, /\\l\s+"([^"]*)"/.exec(field.instruction)?.[1]);
  }

  /** Closes a field. Returns what it shows, if the file holds no result for it. */
  end(): string {
    const field = this.#open.pop();
    if (!field || field.hasResult) return "";
    const box = child(field.form, "checkBox");
    if (box) return checkBox(isOn(child(box, "checked") ?? child(box, "default")));
    const choices = child(field.form, "ddList");
    if (choices) {
      const chosen = integerOf(valueAt(choices, "result") ?? valueAt(choices, "default")) ?? 0;
      return valueAt(childrenNamed(choices, "listEntry")[chosen]) ?? "";
    }
    return this.#resultOf(field.instruction.trim());
  }

  #resultOf(instruction: string): string {
    const code = /^SYMBOL\s+(0x[\da-f]+|\d+)/i.exec(instruction)?.[1];
    const font = /\\f\s+"([^"]*)"/.exec(instruction)?.[1];
    if (code) return this.#symbols.decode(String.fromCharCode(Number(code)), font);
    if (/^EQ\b/i.test(instruction)) this.#omissions.add("equation");
    if (COMPUTED.test(instruction)) this.#omissions.add("field with no saved value");
    return /^(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)/i.exec(instruction)?.[1] ?? "";
  }
}

export function withAnchor(
  address: string | undefined,
  anchor: string | undefined,
): string | undefined {
  return address && anchor ? `${address.split("#")[0]}#${anchor}` : address;
}
