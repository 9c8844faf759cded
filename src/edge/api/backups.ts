import { z } from "zod";
import { Backup, BackupId } from "../../model/backup.ts";
import { letOtherRequestsIn } from "../../model/batches.ts";
import { ignoring } from "../../model/failure.ts";
import { strict } from "../../model/parse.ts";
import { route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";
import { archiveOf } from "../takeovers.ts";
import { locate } from "./target.ts";

/** Each backup that is listed costs one read of storage. */
const MOST_LISTED = 100;

export const backupRoutes = [
  route({
    method: "POST",
    path: "/admin/v1/workspaces/:id/backups",
    summary: "Back a workspace up, and answer once that is stored",
    credential: "operator",
    output: Backup,
    status: 201,
    async handle(c) {
      const { workspace, listing } = await locate(c);
      for (let id: string | undefined; ; ) {
        const step = await callWorkspace(c, workspace, (stub) =>
          stub.backUp(id, listing.jurisdiction),
        );
        if (step.stored) return step.stored;
        id = step.id;
        await letOtherRequestsIn();
      }
    },
  }),
  route({
    method: "GET",
    path: "/admin/v1/workspaces/:id/backups",
    summary: "List a workspace's backups, newest first",
    credential: "operator",
    input: strict({
      limit: z.int().min(1).max(MOST_LISTED).default(MOST_LISTED),
      cursor: BackupId.optional(),
    }),
    output: z.object({
      backups: z.array(Backup),
      damaged: z.array(z.string()).optional().describe("Ids whose manifest cannot be read"),
      next_cursor: z.string().optional(),
    }),
    async handle(c, { limit, cursor }) {
      const archive = archiveOf(c, (await locate(c)).listing);
      const ids = (await archive.ids()).filter((id) => !cursor || id < cursor);
      const shown = ids.slice(0, limit);
      const manifests = await Promise.all(
        shown.map((id) =>
          archive.readManifest(id).catch(ignoring("invalid_argument", "not_found")),
        ),
      );
      const damaged = shown.filter((_, index) => !manifests[index]);
      return {
        backups: manifests.flatMap((manifest) => (manifest ? Backup.parse(manifest) : [])),
        damaged: damaged.length > 0 ? damaged : undefined,
        next_cursor: ids.length > limit ? shown.at(-1) : undefined,
      };
    },
  }),
];
