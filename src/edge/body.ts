import { Refusal } from "../model/failure.ts";
import { formatBytes, LIMITS } from "../model/limits.ts";
import { isTooDeep } from "../tools/arguments.ts";

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

function tooLarge(limit: number): Refusal {
  const message = `A request body holds at most ${formatBytes(limit)}. Send less at a time.`;
  return new Refusal("limit_exceeded", message);
}

/** Reads a body, and stops as soon as it is past the limit. */
export async function readBytes(request: Request, limit: number): Promise<ArrayBuffer> {
  const declared = request.headers.get("content-length");
  if (Number(declared) > limit) throw tooLarge(limit);
  // HTTP itself ends a body at its declared length.
  if (declared !== null || !request.body) return request.arrayBuffer();

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body) {
    size += chunk.byteLength;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return new Blob(chunks).arrayBuffer();
}

/** Returns `undefined` for an empty body. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request, LIMITS.requestBytes);
  if (bytes.byteLength === 0) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(decoder.decode(bytes));
  } catch (error) {
    const cause = error instanceof SyntaxError ? error.message : "It is not UTF-8";
    throw new Refusal("invalid_argument", `The body must be JSON. ${cause}.`);
  }
  if (!isTooDeep(value)) return value;
  throw new Refusal(
    "limit_exceeded",
    `JSON may be nested at most ${LIMITS.requestDepth} levels deep.`,
  );
}
