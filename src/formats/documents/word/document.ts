import type { LengthCounter } from "../markdown.ts";
import type { Symbols } from "../office/symbols.ts";
import type { Omissions } from "../omissions.ts";
import type { NoteMarks } from "./notes.ts";
import type { List } from "./numbering.ts";
import type { Styles } from "./styles.ts";

/** What the readers of a Word document's body, notes and comments share. */
export interface WordDocument {
  styles: Styles;
  lists: Map<string, List>;
  notes: NoteMarks;
  symbols: Symbols;
  omissions: Omissions;
  length: LengthCounter;
}
