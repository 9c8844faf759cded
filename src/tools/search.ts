import { z } from "zod";
import { KINDS, pathOf } from "../model/item.ts";
import { LIMITS } from "../model/limits.ts";
import { text } from "../model/parse.ts";
import { Status, Under } from "../model/task.ts";
import { fillPage } from "../store/paging.ts";
import * as index from "../store/search/search.ts";
import { consoleUrl, PAGE_INPUT, readTool } from "./tool.ts";

const Found = z.object({
  id: z.string(),
  title: z.string(),
  url: z.string(),
  snippet: z.string(),
  status: Status.optional(),
  source_id: z.string().optional(),
  section: z.string().optional(),
});

const TOO_MANY_HITS =
  "There were too many hits to weigh them all, so those in titles come first, then the newest. Add a word or under to narrow it.";
const TOO_MANY_WORDS =
  "Too many words begin like one in the query, so only some were looked for. Give more of its letters.";

export const search = readTool({
  name: "search",
  title: "Search",
  description:
    'Search tasks, notes and documents by words or "a phrase", best first. If nothing has all the words, returns what has some and sets partial.',
  input: {
    query: text(),
    kind: z.enum(KINDS).optional(),
    under: Under,
    limit: PAGE_INPUT.limit,
  },
  output: {
    results: z.array(Found),
    partial: z.boolean().optional(),
    notice: z.string().optional().describe("Set when not every hit was weighed"),
  },
  run(db, { query, kind, under, limit = LIMITS.defaultPageRows }) {
    const { found, partial, hasTooManyHits, hasTooManyWords } = index.search(
      db.sql,
      query,
      { kind, under },
      limit,
    );
    const { items } = fillPage(found, limit, ({ ref, ...item }) => ({
      ...item,
      url: `${consoleUrl(db)}/${pathOf(ref)}`,
    }));
    const notices = [hasTooManyHits && TOO_MANY_HITS, hasTooManyWords && TOO_MANY_WORDS];
    const notice = notices.filter(Boolean).join(" ");
    return { results: items, partial: partial || undefined, notice: notice || undefined };
  },
});
