import { z } from "zod";
import { Refusal } from "../../model/failure.ts";
import { LIMITS } from "../../model/limits.ts";
import { strict } from "../../model/parse.ts";
import { totalsOf, Usage, UsagePage } from "../../model/usage.ts";
import { route } from "../route.ts";
import { callWorkspace } from "../rpc.ts";
import { usagePage } from "../usage-report.ts";
import { adminRoutes } from "./target.ts";

const Day = z.iso.date("must be YYYY-MM-DD");
const DAYS = { from: Day.optional(), to: Day.optional() };

export const usageRoutes = [
  ...adminRoutes({
    method: "GET",
    path: "/usage",
    summary: "Calls and stored bytes: in all, by UTC day and by credential",
    input: strict(DAYS),
    output: Usage,
    async handle(c, { workspace, credential }, { from, to }) {
      const usage = await callWorkspace(c, workspace, (stub) => stub.usage(credential, from, to));
      // For some minutes after a deploy, an object may run a release that gives days and no totals.
      return { ...totalsOf(usage.days), ...usage };
    },
  }),
  route({
    method: "GET",
    path: "/admin/v1/usage",
    summary: "The usage of every workspace, busiest first",
    credential: "operator",
    input: strict({
      ...DAYS,
      limit: z.int().min(1).max(LIMITS.pageRows).default(100),
      cursor: z.string().optional(),
    }),
    output: UsagePage,
    handle(c, { from, to, limit, cursor }) {
      if (from && to && from > to) {
        const message = `from must not be after to; got ${from} and ${to}.`;
        throw new Refusal("invalid_argument", message, { argument: "from" });
      }
      return usagePage(c, { from, to }, limit, cursor);
    },
  }),
];
