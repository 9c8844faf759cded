import { z } from "zod";
import { ACTIONS, ChangeRow } from "../model/change.ts";
import { LIMITS } from "../model/limits.ts";
import { line } from "../model/parse.ts";
import { Under } from "../model/task.ts";
import { Moment } from "../model/time.ts";
import * as history from "../store/history/changes.ts";
import { PAGE_INPUT, readTool } from "./tool.ts";

export const listChanges = readTool({
  name: "list_changes",
  title: "List changes",
  description:
    "Show who changed what in the last 90 days, oldest first. To follow the feed, call again later with next_cursor.",
  input: {
    target: line(LIMITS.docIdCharacters).optional().describe("A task id or doc_id"),
    under: Under,
    actor: line()
      .optional()
      .describe("An agent's name; or a key's name or me, for all who share that key"),
    since: Moment.optional().describe("ISO time, or today, yesterday, this_week"),
    action: z.enum(ACTIONS).optional(),
    change_id: z.int().min(1).optional(),
    rows_per_change: z.int().min(1).optional(),
    newest_first: z.boolean().optional(),
    ...PAGE_INPUT,
  },
  output: {
    changes: z.array(ChangeRow),
    has_more: z.boolean(),
    next_cursor: z.string().optional(),
  },
  run: history.listChanges,
});
