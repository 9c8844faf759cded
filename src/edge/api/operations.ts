import { z } from "zod";
import { ARCHIVE_MARK_BYTES, isArchive } from "../../formats/archive.ts";
import { requestIdentity } from "../../model/access.ts";
import { BackupId, Operation } from "../../model/backup.ts";
import { Refusal } from "../../model/failure.ts";
import { DAY } from "../../model/limits.ts";
import { badArgument, strict } from "../../model/parse.ts";
import { LocationHint } from "../../model/workspace.ts";
import { chunksOf, inPieces, refuseForm } from "../body.ts";
import { baseUrl, type Context } from "../context.ts";
import { param, type Route, readInput, readQuery, route } from "../route.ts";
import { callObjectItself, callWorkspace } from "../rpc.ts";
import {
  archiveOf,
  beginUpload,
  type Located,
  objectNamed,
  takeOver,
  type Wanted,
} from "../takeovers.ts";
import { locate, retryKeyIn } from "./target.ts";

// Restores and moves, and the upload of a file to restore from.

const PATH = "/admin/v1/workspaces/:id";

/** How far back Cloudflare's point-in-time recovery goes. */
const RECOVERY_MS = 30 * DAY;
/** A row holds 2 MB in production. */
const UPLOAD_PIECE_BYTES = 1024 * 1024;

const Restore = strict({
  backup: BackupId.optional(),
  upload: z.string().optional().describe("The id of an upload that holds an export"),
  at: z.iso
    .datetime({ offset: true, error: "must be a time such as 2027-03-04T10:15:00Z" })
    .optional()
    .describe("A moment in the last 30 days, on Cloudflare"),
});
const Move = strict({ location_hint: LocationHint });
const Part = strict({ offset: z.int().min(0).default(0).describe("Where in the file it begins") });

/** Checks what can be checked before anything is started. */
async function originOf(
  c: Context,
  { workspace, listing }: Located,
  { backup, upload, at }: z.output<typeof Restore>,
): Promise<Pick<Wanted, "origin" | "upload">> {
  if (backup && !upload && !at) {
    await archiveOf(c, listing).readManifest(backup);
    return { origin: { from: "backup", backup } };
  }
  if (upload && !backup && !at) {
    const object = objectNamed(c, "upload", upload);
    await callObjectItself(c, object, (stub) => stub.checkUpload(listing.id));
    return { origin: { from: "upload" }, upload: object };
  }
  if (at && !backup && !upload) {
    const time = Date.parse(at);
    if (time > Date.now() || time < Date.now() - RECOVERY_MS)
      throw badArgument("at", `must be in the last 30 days; got ${at}.`);
    await callWorkspace(c, workspace, (stub) => stub.checkRewind(time));
    return { origin: { from: "moment", time } };
  }
  throw new Refusal("invalid_argument", "Give exactly one of backup, upload and at.");
}

/** 200 when it is done, 202 while it runs, and a problem if it failed. */
function answer(c: Context, { listing }: Located, operation: Operation): Response {
  if (operation.status === "failed")
    throw new Refusal("conflict", `${operation.error}`, { operation: operation.id });
  const location = `${baseUrl(c)}/admin/v1/workspaces/${listing.id}/operations/${operation.id}`;
  const status = operation.status === "done" ? 200 : 202;
  return Response.json(operation, { status, headers: { location, "cache-control": "no-store" } });
}

const restore: Route = {
  method: "POST",
  path: `${PATH}/restore`,
  summary: "Restore tasks, documents and history in place. A long one answers 202",
  credential: "operator",
  input: Restore,
  produces: Operation,
  async serve(c) {
    const input = await readInput(c, Restore);
    const at = await locate(c);
    const wanted = {
      ...(await originOf(c, at, input)),
      locationHint: at.listing.location_hint,
      // An upload is restored only once, so its id tells a repeat.
      request: input.upload ?? requestIdentity(await retryKeyIn(c, input)),
    };
    return answer(c, at, await takeOver(c, at, wanted));
  },
};

const move: Route = {
  method: "POST",
  path: `${PATH}/move`,
  summary: "Move a workspace near its users, while it is in use. A long one answers 202",
  credential: "operator",
  input: Move,
  produces: Operation,
  async serve(c) {
    const input = await readInput(c, Move);
    const at = await locate(c);
    const locationHint = input.location_hint;
    const origin = { from: "present", locationHint } as const;
    const request = requestIdentity(await retryKeyIn(c, input));
    return answer(c, at, await takeOver(c, at, { origin, locationHint, request }));
  },
};

const show = route({
  method: "GET",
  path: `${PATH}/operations/:operation`,
  summary: "How a restore or a move stands",
  credential: "operator",
  output: Operation,
  handle: (c) =>
    callObjectItself(c, objectNamed(c, "operation", param(c, "operation")), (stub) =>
      stub.showOperation(param(c, "id")),
    ),
});

const createUpload = route({
  method: "POST",
  path: `${PATH}/uploads`,
  summary: "Begin to upload an export in parts, to restore from",
  credential: "operator",
  output: z.object({ id: z.string() }),
  status: 201,
  async handle(c) {
    const at = await locate(c);
    const request = requestIdentity(await retryKeyIn(c, {}));
    return { id: await beginUpload(c, at, request) };
  },
});

/** Spares the sender the rest of a file that cannot be restored. */
function refuseOtherFile(start: Uint8Array): void {
  if (start.length < ARCHIVE_MARK_BYTES || isArchive(start.subarray(0, ARCHIVE_MARK_BYTES))) return;
  const message =
    "This file does not begin as the export of a workspace does. If it is compressed, unpack it. A CSV file or another tool's backlog is imported, not restored.";
  throw new Refusal("invalid_argument", message);
}

const addPart: Route = {
  method: "PUT",
  path: `${PATH}/uploads/:upload`,
  summary: "Add the next part of the file. A part may be sent again",
  credential: "operator",
  takesFile: true,
  input: Part,
  produces: z.object({ bytes: z.int().describe("How much of the file has come") }),
  async serve(c) {
    refuseForm(c.req.raw);
    const upload = objectNamed(c, "upload", param(c, "upload"));
    const add = (offset: number, piece: Uint8Array) =>
      callObjectItself(c, upload, (stub) => stub.addToUpload(param(c, "id"), offset, piece));

    let { offset } = readQuery(c, Part);
    // An empty piece has the upload and the offset checked before the body is read.
    let bytes = await add(offset, new Uint8Array());
    for await (const piece of inPieces(chunksOf(c), UPLOAD_PIECE_BYTES)) {
      if (offset === 0) refuseOtherFile(piece);
      bytes = await add(offset, piece);
      offset += piece.length;
    }
    return Response.json({ bytes });
  },
};

export const operationRoutes = [restore, move, show, createUpload, addPart];
