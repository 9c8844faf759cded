import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as toml from "@decimalturn/toml-patch";
import * as jsonc from "jsonc-parser";
import { DocketError } from "../../client/errors.ts";
import { writePrivate } from "../../host/files.ts";
import { isObject } from "../../model/parse.ts";

// Edits another program's JSON or TOML settings in place, keeping its comments and layout.

export type Table = Record<string, unknown>;

const BYTE_ORDER_MARK = "\ufeff";
const OWNER_ONLY = 0o700;

interface Format {
  parse(text: string): unknown;
  /** Changes as little of the text as it takes to hold the wanted settings, which differ at `at`. */
  patch(text: string, wanted: Table, at: [table: string, name: string]): string;
}

const TOML: Format = {
  parse: (text) => toml.parse(text),
  patch(text, wanted, [table, name]) {
    // A new entry becomes a section at the end, as a person would write it. The library would inline it.
    const entry = toml.stringify(Object(wanted[table])[name], { inlineTableStart: 0 });
    const section = `${text && "\n"}[${table}.${name}]\n${entry}`;
    const appended = text + section.replaceAll("\n", lineEndOf(text));
    return isToml(appended) ? appended : toml.patch(text, wanted);
  },
};

/** TOML allows no section for a table that is there already, or whose parent is inline. */
function isToml(text: string): boolean {
  try {
    toml.parse(text);
    return true;
  } catch {
    return false;
  }
}

function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

const JSONC: Format = {
  parse(text) {
    const errors: jsonc.ParseError[] = [];
    const value = jsonc.parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [error] = errors;
    if (!error) return value === undefined ? {} : value;
    const line = text.slice(0, error.offset).split("\n").length;
    throw new Error(`${jsonc.printParseErrorCode(error.error)} on line ${line}`);
  },
  patch(text, wanted) {
    const empty = [text.trimEnd(), "{}", ""].join(lineEndOf(text)).trimStart();
    const start = jsonc.parseTree(text) ? text : empty;
    return differences(JSONC.parse(start), wanted).reduce(setJsonValue, start);
  },
};

interface Difference {
  at: jsonc.JSONPath;
  /** Undefined for a property that is to go. */
  value: unknown;
}

function differences(old: unknown, wanted: unknown, at: jsonc.JSONPath = []): Difference[] {
  if (isDeepStrictEqual(old, wanted)) return [];
  if (isObject(old) && isObject(wanted))
    return Object.keys({ ...old, ...wanted }).flatMap((name) =>
      differences(old[name], wanted[name], [...at, name]),
    );
  if (Array.isArray(old) && Array.isArray(wanted) && old.length <= wanted.length)
    return wanted.flatMap((item, index) => differences(old[index], item, [...at, index]));
  return [{ at, value: wanted }];
}

function setJsonValue(text: string, { at, value }: Difference): string {
  // A new property goes first: at the end, it would part the last one from a comment on its line.
  const edits = jsonc.modify(text, at, value, { getInsertionIndex: () => 0 });
  const edited = jsonc.applyEdits(text, edits);
  const [edit] = edits;
  if (!edit || value === undefined) return edited;

  // Only what was inserted is laid out. Left to itself, the library would lay out whole lines.
  const end = edit.offset + edit.content.length;
  const touchesNext = /\S/.test(edited.charAt(end));
  const inserted = { offset: edit.offset - 1, length: edit.content.length + (touchesNext ? 2 : 1) };
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const style = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return jsonc.applyEdits(edited, jsonc.format(edited, inserted, style));
}

/** Follows symbolic links, even to a file that does not exist yet. */
function realPath(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  const folder = fs.realpathSync(path.dirname(file));
  return realPath(path.resolve(folder, fs.readlinkSync(file)));
}

/** A settings file. Changes are checked as they are made, and reach the disk only on `save`. */
export class SettingsFile {
  readonly path: string;
  readonly #format: Format;
  readonly #mode: number | undefined;
  readonly #mark: string;
  readonly #original: string;
  #text: string;

  constructor(file: string) {
    this.path = file;
    this.#format = file.endsWith(".toml") ? TOML : JSONC;
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    this.#mode = stats && stats.mode & 0o777;
    const bytes = stats ? fs.readFileSync(file) : Buffer.alloc(0);
    if (!isUtf8(bytes)) throw this.#refusal("it is not UTF-8 text");
    const text = bytes.toString();
    this.#mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    this.#original = text.slice(this.#mark.length);
    this.#text = this.#original;
  }

  /** The value under a table's name, such as the entry of one server. */
  get(table: string, name: string): unknown {
    return this.#tableIn(this.#parse(), table)[name];
  }

  set(table: string, name: string, value: object): void {
    const old = this.#parse();
    // This drops the fields that are undefined.
    const entry: unknown = JSON.parse(JSON.stringify(value));
    const wanted = { ...old, [table]: { ...this.#tableIn(old, table), [name]: entry } };
    if (isSame(old, wanted)) return;
    // Renaming a new file into place would get round a mode that forbids writing.
    if (this.#mode !== undefined && !(this.#mode & 0o200)) throw this.#refusal("it is read-only");

    const text = this.#format.patch(this.#text, wanted, [table, name]);
    if (!isSame(this.#format.parse(text), wanted))
      throw this.#refusal(
        `it is laid out in a way that cannot be edited, as when "${table}" is there twice`,
      );
    this.#text = text;
  }

  /** Writes the file whole or not at all. One that holds a key is closed to other users. */
  save({ holdsKey }: { holdsKey: boolean }): { changed: boolean; made_private: boolean } {
    const oldMode = this.#mode ?? 0o600;
    const mode = holdsKey && process.platform !== "win32" ? oldMode & OWNER_ONLY : oldMode;
    const changed = this.#text !== this.#original;
    if (changed) writePrivate(realPath(this.path), this.#mark + this.#text);
    if (changed || mode !== oldMode) fs.chmodSync(this.path, mode);
    return { changed, made_private: mode !== oldMode };
  }

  #parse(): Table {
    let settings: unknown;
    try {
      settings = this.#format.parse(this.#text);
    } catch (error) {
      // The rest of a TOML error quotes the file, which may hold keys.
      const [fault] = String(Object(error).message).split("\n");
      throw this.#refusal(`it cannot be parsed (${fault})`);
    }
    if (!isObject(settings)) throw this.#refusal("it does not hold an object");
    return settings;
  }

  #tableIn(settings: Table, name: string): Table {
    const table = settings[name] ?? {};
    if (!isObject(table)) throw this.#refusal(`its "${name}" is not an object`);
    return table;
  }

  #refusal(why: string): DocketError {
    return new DocketError("invalid_argument", `${this.path} was left as it is, because ${why}.`);
  }
}

/** Parsers differ in the prototypes of what they return, so values are compared as plain copies. */
function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(structuredClone(a), structuredClone(b));
}
