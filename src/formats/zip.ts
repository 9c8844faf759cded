import type { FileEntry } from "@zip.js/zip.js";
import { loadParsers } from "../lazy/load.ts";
import { Refusal } from "../model/failure.ts";
import { formatBytes, LIMITS } from "../model/limits.ts";

/** The files in a zip, by path. Listing inflates nothing. */
export type Archive = Map<string, FileEntry>;

export async function openZip(bytes: Uint8Array): Promise<Archive> {
  const { Uint8ArrayReader, ZipReader } = await loadParsers();
  const options = { useWebWorkers: false, checkCrc32: true };
  const reader = new ZipReader(new Uint8ArrayReader(bytes), options);
  const archive: Archive = new Map();
  let declared = 0;
  try {
    for await (const entry of reader.getEntriesGenerator()) {
      if (entry.directory) continue;
      if (entry.encrypted) throw encrypted();
      declared += entry.uncompressedSize;
      if (declared > LIMITS.unzippedBytes) throw unzipsTooLarge();
      archive.set(entry.filename, entry);
      if (archive.size > LIMITS.zipEntries) throw tooManyEntries();
    }
  } catch (error) {
    throw error instanceof Refusal ? error : damaged();
  }
  return archive;
}

/**
 * Inflates the files whose paths match, and checks their checksums. Throws `tooLarge` past
 * `mostBytes`. A zip can lie about its sizes, so no part may inflate past the size it declares.
 */
export async function readParts(
  archive: Archive,
  wanted: RegExp,
  mostBytes: number,
  tooLarge: Refusal,
): Promise<Map<string, Uint8Array>> {
  const parts = new Map<string, Uint8Array>();
  let total = 0;
  for (const [path, entry] of archive) {
    if (!wanted.test(path)) continue;
    total += entry.uncompressedSize;
    if (total > mostBytes) throw tooLarge;
    parts.set(path, await inflate(entry));
  }
  return parts;
}

/** Inflates one part, and checks its size and checksum. */
export async function inflate(entry: FileEntry): Promise<Uint8Array> {
  const part = new Uint8Array(entry.uncompressedSize);
  let filled = 0;
  const sink = new WritableStream<Uint8Array>({
    write(chunk) {
      // Throws at the first byte past the declared size.
      part.set(chunk, filled);
      filled += chunk.length;
    },
  });
  await entry.getData(sink).catch(() => {
    throw damaged();
  });
  return part;
}

function damaged(): Refusal {
  return new Refusal(
    "invalid_argument",
    "The file is truncated or corrupt: it does not unzip to the sizes and checksums it declares. Save or download it again.",
  );
}

function encrypted(): Refusal {
  return new Refusal("invalid_argument", "The file is encrypted. Save it without a password.");
}

function unzipsTooLarge(): Refusal {
  return new Refusal(
    "limit_exceeded",
    `The file unzips to more than the limit of ${formatBytes(LIMITS.unzippedBytes)}. Split it into smaller files.`,
  );
}

function tooManyEntries(): Refusal {
  return new Refusal(
    "limit_exceeded",
    `The file holds more than the limit of ${LIMITS.zipEntries} zipped parts. Split it into smaller files.`,
  );
}
