import { OVERVIEW } from "../model/overview.ts";
import { Under } from "../model/task.ts";
import { Moment } from "../model/time.ts";
import * as store from "../store/overview/overview.ts";
import { readTool, WRITE_INPUT } from "./tool.ts";

export const overview = readTool({
  name: "overview",
  title: "Where things stand",
  description:
    "Start here. In under 1,000 tokens: projects with progress, counts, what you hold (give agent), open questions and reviews, what is overdue, stalled or outdated, and the labels and people in use. since (ISO time, today, this_week, last_week) adds what was finished, with notes and links.",
  input: {
    under: Under.describe("A task id or project title"),
    since: Moment.optional(),
    agent: WRITE_INPUT.agent,
  },
  output: OVERVIEW,
  run: store.overview,
});
