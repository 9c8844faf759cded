import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { decodePieces, encodingOf, startOf } from "../encoding.ts";

const PIECE_BYTES = 32 * 1024;
const HEAD_CHARACTERS = 128 * 1024;

/** One row or record is whole in memory, several times over, while it is read. */
export const RECORD_CHARACTERS = LIMITS.documentBytes;

export function recordTooLong(row: number, remedy: string): Refusal {
  const message = `Row ${row} is longer than ${formatBytes(RECORD_CHARACTERS)}. ${remedy}`;
  return new Refusal("limit_exceeded", message);
}

export interface Text {
  /** Enough of the start to tell the format by. */
  head: string;
  /** All of it, once. */
  pieces: Iterable<string>;
}

/** Empties `chunks` as the pieces are taken. */
export function textOf(chunks: Uint8Array[], charset: string | undefined): Text {
  // Our own export is marked as UTF-8, and may hold control characters that would look like data.
  const isMarked = startOf(chunks, 3).join() === "239,187,191";
  const rest = decoded(chunks, isMarked ? "utf-8" : encodingOf(chunks, charset));
  let head = "";
  while (head.length < HEAD_CHARACTERS) {
    const piece = rest.next();
    if (piece.done) break;
    head += piece.value;
  }
  function* pieces() {
    yield head;
    yield* rest;
  }
  return { head, pieces: pieces() };
}

function* emptying(chunks: Uint8Array[]): Generator<Uint8Array> {
  chunks.reverse();
  for (let chunk = chunks.pop(); chunk; chunk = chunks.pop()) yield chunk;
}

function* decoded(chunks: Uint8Array[], label: string): Generator<string> {
  try {
    yield* decodePieces(emptying(chunks), label, PIECE_BYTES);
  } catch {
    const message = `The file is not valid ${label} text. Export it again, or save it as UTF-8.`;
    throw new Refusal("invalid_argument", message);
  }
}
