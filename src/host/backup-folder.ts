import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { mkdir, open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { type Request, Response } from "miniflare";

/** Keeps the Worker's backups as plain files, which can be copied while it runs. backups/storage.ts is the other end. */
export function backupFolder(folder: string) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return async (request: Request): Promise<Response> => {
    // Making it again could put backups on another disk than the one that has gone.
    if (!existsSync(folder)) return new Response(`${folder} is gone.`, { status: 500 });
    // A URL has no ".." left in its path, so this stays inside the folder.
    const key = new URL(request.url).pathname;
    const file = path.join(folder, key);
    try {
      if (request.method === "PUT") await store(file, Buffer.from(await request.arrayBuffer()));
      else if (request.method === "DELETE") await rm(file, { force: true });
      else if (key.endsWith("/")) return Response.json(await readdir(file));
      else return new Response(await readFile(file));
      return new Response(null, { status: 204 });
    } catch (error) {
      const isMissing = request.method === "GET" && Object(error).code === "ENOENT";
      return new Response(Object(error).message, { status: isMissing ? 404 : 500 });
    }
  };
}

/** The file is there whole or not at all, even after a power cut. */
async function store(file: string, bytes: Buffer): Promise<void> {
  const parent = path.dirname(file);
  const partial = `${file}.${randomUUID()}.part`;
  await mkdir(parent, { recursive: true, mode: 0o700 });
  try {
    await writeFile(partial, bytes, { mode: 0o600, flush: true });
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
  if (process.platform === "win32") return;
  const handle = await open(parent);
  await handle.sync().finally(() => handle.close());
}
