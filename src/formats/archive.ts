import { ARCHIVE_VERSION, ArchiveEnd, ArchiveHeader, ArchiveRecord } from "../model/archive.ts";
import { Refusal } from "../model/failure.ts";
import { hasTooManyValues } from "../model/json.ts";
import { LIMITS } from "../model/limits.ts";
import { parse } from "../model/parse.ts";
import { quote } from "../model/text.ts";

// An export is a header, a line for each record, and a last line that counts and hashes the others.

export const ARCHIVE_MARK_BYTES = 64;
/** A document of control characters, each of which JSON spells with six. */
const LONGEST_LINE = 6 * LIMITS.documentBytes + 10_000;

export const ARCHIVE_START = /^\s*\{\s*"docket"\s*:\s*"export"/;

export function isArchive(start: Uint8Array): boolean {
  return ARCHIVE_START.test(new TextDecoder().decode(start));
}

export class ArchiveWriter {
  readonly #hash = new crypto.DigestStream("SHA-256");
  readonly #writer = this.#hash.getWriter();
  #lines = 0;

  /** Returns the bytes of the lines. */
  async write(lines: string[]): Promise<Uint8Array> {
    const bytes = new TextEncoder().encode([...lines, ""].join("\n"));
    this.#lines += lines.length;
    await this.#writer.write(bytes);
    return bytes;
  }

  async seal() {
    await this.#writer.close();
    const sha256 = new Uint8Array(await this.#hash.digest).toHex();
    return { type: "end", lines: this.#lines, sha256 };
  }

  async end(): Promise<string> {
    return `${JSON.stringify(await this.seal())}\n`;
  }
}

function damaged(what: string): Refusal {
  return new Refusal("invalid_argument", `The export ${what}. Download it again.`);
}

/** Without their ends, which an editor or git may have changed, and without empty ones. */
async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });
  let rest = "";
  for await (const chunk of chunks) {
    let parts: string[];
    try {
      parts = decoder.decode(chunk, { stream: true }).split("\n");
    } catch {
      throw damaged("is not UTF-8 throughout");
    }
    parts[0] = rest + parts[0];
    rest = parts.pop() ?? "";
    if (rest.length > LONGEST_LINE) throw damaged("has a line longer than any that an export has");
    yield* parts.map((line) => line.trimEnd()).filter(Boolean);
  }
  if (rest.trim()) yield rest.trimEnd();
}

function jsonOf(line: string, number: number): Record<string, unknown> {
  if (hasTooManyValues(line))
    throw damaged(`has more values at line ${number} than any line of an export has`);
  try {
    return Object(JSON.parse(line));
  } catch {
    throw damaged(`is cut short or damaged at line ${number}`);
  }
}

function recordOf(value: unknown, number: number): ArchiveRecord {
  // Only the first issue is shown. Zod's own `validate` sets this option.
  const options = { reportInput: false, abortEarly: true };
  const { data, error } = ArchiveRecord.safeParse(value, options);
  if (data) return data;
  const [{ path = [], message = "" } = {}] = error.issues;
  throw damaged(`is damaged at line ${number}, in ${quote(path.join("."))} (${message})`);
}

/** The records are checked as they are read, and the whole only when the last has been. */
export async function readArchive(chunks: AsyncIterable<Uint8Array>) {
  const source = linesOf(chunks);
  const first: string = (await source.next()).value ?? "";
  const value = jsonOf(first, 1);
  if (value.version !== ARCHIVE_VERSION) {
    const message = `This export has the format version ${quote(value.version)}, and this server reads ${ARCHIVE_VERSION}. Update the server.`;
    throw new Refusal("invalid_argument", message);
  }

  async function* lines() {
    const copy = new ArchiveWriter();
    await copy.write([first]);
    let number = 1;
    for await (const line of source) {
      const value = jsonOf(line, ++number);
      if (value.type === "failed") throw damaged(`was not finished: ${quote(value.message)}`);
      if (value.type !== "end") {
        await copy.write([line]);
        yield { record: recordOf(value, number), length: line.length };
        continue;
      }
      const [said, found] = [ArchiveEnd.safeParse(value).data, await copy.seal()];
      if (said?.sha256 !== found.sha256 || said.lines !== found.lines)
        throw damaged("does not match its checksum: it was changed after it was made");
      if (!(await source.next()).done) throw damaged("goes on after its last line");
      return;
    }
    throw damaged(`is cut short: it stops at line ${number}, without its last line`);
  }
  return { header: parse(ArchiveHeader, value), lines: lines() };
}
