import { Refusal } from "../../model/failure.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { decodePieces, encodingOf } from "../encoding.ts";

const HEAD_CHARACTERS = 128 * 1024;

/** One row or record is whole in memory, several times over, while it is read. */
export const RECORD_CHARACTERS = LIMITS.documentBytes;

export function recordTooLong(row: number, remedy: string): Refusal {
  const message = `Row ${row} is longer than ${formatBytes(RECORD_CHARACTERS)}. ${remedy}`;
  return new Refusal("limit_exceeded", message);
}

export interface Text {
  /** As TextDecoder names it. */
  encoding: string;
  /** Enough of the start to tell the format by. */
  head: string;
  /** All of it, once. */
  pieces: Iterable<string>;
}

/** Empties `chunks` as the pieces are taken. */
export async function textOf(chunks: Uint8Array[], charset: string | undefined): Promise<Text> {
  const encoding = await encodingOf(chunks, charset);
  const rest = decodePieces(emptying(chunks), encoding);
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
  return { encoding, head, pieces: pieces() };
}

function* emptying(chunks: Uint8Array[]): Generator<Uint8Array> {
  chunks.reverse();
  for (let chunk = chunks.pop(); chunk; chunk = chunks.pop()) yield chunk;
}
