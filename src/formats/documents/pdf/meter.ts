import { Refusal } from "../../../model/failure.ts";
import { formatBytes, LIMITS } from "../../../model/limits.ts";

/** The standard allows 28 saved graphics states. */
const MAX_SAVED_STATES = 10_000;

/**
 * Stops pdf.js before a page fills the memory. scripts/meter-pdfjs.ts has it call the `count` methods.
 * It catches much of what is thrown inside it, so what happened is kept here too.
 */
export class Meter {
  /** Set once the file is past a limit for which it is refused. */
  refusal: Refusal | undefined;
  /** Whether the drawings that were last read were cut short. */
  hasCutDrawings = false;
  #contentBytesLeft = Infinity;
  #operandBytes = 0;
  #textBytes = 0;

  /** For the text of a page, pdf.js keeps nothing of the drawings, so they may be of any size. */
  beginText(): void {
    this.#begin(Infinity);
  }

  beginDrawings(): void {
    this.#begin(LIMITS.pdfDrawingBytes);
  }

  countByte(stringLength: number, isPageContent: boolean): void {
    if (isPageContent) {
      this.#operandBytes++;
      this.hasCutDrawings = --this.#contentBytesLeft < 0;
      if (this.hasCutDrawings) throw new Error("The page has too many drawings");
    }
    if (Math.max(stringLength, this.#operandBytes) > LIMITS.pdfOperandBytes)
      this.#refuse(`a string or a list of more than ${formatBytes(LIMITS.pdfOperandBytes)}`);
  }

  countOperator(savedStates: number): void {
    this.#operandBytes = 0;
    if (savedStates > MAX_SAVED_STATES)
      this.#refuse(`drawings nested more than ${MAX_SAVED_STATES} deep`);
  }

  countText(bytes: number): void {
    this.#textBytes += bytes;
    if (this.#textBytes > LIMITS.pdfPageTextBytes)
      this.#refuse(`a page with more than ${formatBytes(LIMITS.pdfPageTextBytes)} of text`);
  }

  #begin(contentBytes: number): void {
    this.#contentBytesLeft = contentBytes;
    this.#operandBytes = 0;
    this.#textBytes = 0;
    this.hasCutDrawings = false;
  }

  #refuse(excess: string): never {
    const message = `The PDF holds ${excess}, which is past the limit. Print it to a new PDF, or upload its text.`;
    this.refusal ??= new Refusal("limit_exceeded", message);
    throw this.refusal;
  }
}
