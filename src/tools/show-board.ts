import { z } from "zod";
import { line } from "../model/parse.ts";
import { OPEN_STATUSES, Status, taskId, Under } from "../model/task.ts";
import { TaskRow } from "../model/task-views.ts";
import { clip } from "../model/text.ts";
import { BOARD_APP } from "../model/web.ts";
import { pageOfTasks } from "../store/tasks/list.ts";
import { requireUnder } from "../store/tasks/under.ts";
import { consoleUrl, PAGE_OUTPUT, readTool } from "./tool.ts";

const SHOWN = 5;

const Column = z.object({
  status: Status,
  total: PAGE_OUTPUT.total,
  total_is_lower_bound: PAGE_OUTPUT.total_is_lower_bound,
  first: z.array(
    TaskRow.pick({ id: true, title: true, claimed_by: true, claimed_by_credential: true }),
  ),
});

export const showBoard = readTool({
  name: "show_board",
  title: "Show the board",
  description:
    "Show the user a board of the tasks, on which they can move cards. You get a summary: the count and the first 5 of each open status. To find tasks, use list_tasks.",
  input: { label: line().optional(), under: Under },
  output: {
    columns: z.array(Column),
    url: z.string().describe("The same board in the console"),
    can_move: z.boolean(),
    timezone: z.string(),
  },
  app: BOARD_APP.uri,
  run(db, { label, under: named }) {
    const under = named && taskId(requireUnder(db.sql, named).id);
    const filters = new URLSearchParams({ ...(label && { label }), ...(under && { under }) });
    const columns = OPEN_STATUSES.map((status) => {
      const { tasks, total, total_is_lower_bound } = pageOfTasks(db, {
        status_filter: status,
        label,
        under,
        limit: SHOWN,
      });
      const first = tasks.map(({ id, title, claimed_by, claimed_by_credential }) => ({
        id,
        title: clip(title, 80),
        claimed_by,
        claimed_by_credential,
      }));
      return { status, total, total_is_lower_bound, first };
    });
    return {
      columns,
      url: `${consoleUrl(db)}/${filters.size > 0 ? `?${filters}` : ""}`,
      timezone: db.settings.timezone,
      can_move:
        db.actor.scope !== "read" &&
        !db.settings.disabled_tools.includes("update_task") &&
        (db.actor.tools?.includes("update_task") ?? true),
    };
  },
});
