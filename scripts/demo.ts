import path from "node:path";
import { firstKey } from "../src/cli/first-key.ts";
import { DocketClient, type ToolArguments } from "../src/client/client.ts";
import { DAY } from "../src/model/limits.ts";

const inDays = (days: number) => new Date(Date.now() + days * DAY).toISOString().slice(0, 10);

const LOOSE_TASKS = [
  { title: "Summarise the deposition", priority: 4, labels: ["legal"] },
  { title: "Check the inspection findings against the spec", priority: 5, labels: ["engineering"] },
  { title: "Update the budget for the pump overhaul", priority: 3, labels: ["finance"] },
  { title: "Draft next year's maintenance plan", priority: 2 },
  { title: "Read the vibration meters", repeat: "weekly", start: inDays(2) },
];

const PROJECT = {
  ref: "overhaul",
  title: "Pump overhaul",
  is_project: true,
  description: "Pump 2 delivers 45 litres a second again, and the station is never without water.",
  priority: 4,
  due: inDays(21),
};

const STEPS = [
  { ref: "survey", title: "Measure the wear on the impeller", labels: ["engineering"] },
  {
    ref: "quotes",
    title: "Get three quotes for parts",
    blocked_by: ["survey"],
    labels: ["finance"],
  },
  { ref: "permit", title: "Apply for the shutdown permit", due: inDays(-1), labels: ["legal"] },
  { ref: "crane", title: "Book a crane" },
  { ref: "notice", title: "Write the notice to customers" },
  {
    ref: "parts",
    title: "Order the bearings and seals",
    blocked_by: ["quotes", "T-3"],
    docs: ["plan.md#Preparation"],
  },
  {
    ref: "shutdown",
    title: "Shutdown",
    blocked_by: ["parts", "permit", "crane"],
    docs: ["plan.md#Shutdown"],
  },
  { ref: "switch", title: "Switch the station to pump 1", parent_id: "shutdown" },
  { ref: "rebuild", title: "Rebuild pump 2", parent_id: "shutdown", blocked_by: ["switch"] },
  {
    ref: "trial",
    title: "Test the flow against the spec",
    blocked_by: ["shutdown"],
    docs: ["spec.txt"],
  },
];

/** What has been done so far, by the ids that the tasks above get. */
const WORK: ToolArguments<"update_task">[] = [
  {
    task_id: "T-7",
    status: "completed",
    note: "The impeller is sound. The bearings are worn out.",
    add_links: ["report.pdf"],
  },
  {
    task_id: "T-8",
    status: "completed",
    note: "The lowest is 42,000, with delivery in five days.",
    add_links: ["financials.docx"],
  },
  {
    task_id: "T-10",
    status: "waiting",
    note: "A crane costs twice as much at the weekend. Is a weekday all right?",
  },
];

const DOCUMENTS = {
  "deposition.md":
    "# Deposition\n\nThe site engineer stated that pump 2 was last serviced in March.\nThe service log for April is missing.\n",
  "report.pdf":
    "Inspection report\n\nPump 2 delivers 38 litres a second and vibrates above the allowed level.\n",
  "financials.docx": "Overhaul budget\n\nParts: 42,000\nLabour: 18,500\nContingency: 6,000\n",
  "outlook.pdf": "Outlook\n\nDemand at the station is expected to grow by 4% a year.\n",
  "plan.md":
    "# Overhaul plan\n\n## Preparation\n\nOrder the bearings and seals.\n\n## Shutdown\n\nRun on pump 1 for no more than three days.\n",
  "spec.txt": "Each pump must deliver at least 45 litres a second at 30 metres of head.\n",
};

/** Makes the demo workspace if it is not there, and returns a key that opens it. */
export async function demoKey(url: string, adminToken: string, dataDir: string): Promise<string> {
  const { key, isNew } = await firstKey(url, adminToken, "demo", path.join(dataDir, "demo-key"));
  if (!isNew) return key;
  const docket = new DocketClient({ url, key });
  for (const [doc_id, content] of Object.entries(DOCUMENTS))
    await docket.call("write_document", { doc_id, content });
  await docket.call("create_tasks", { tasks: LOOSE_TASKS });
  const steps = STEPS.map((step) => ({ parent_id: PROJECT.ref, ...step }));
  await docket.call("create_tasks", { tasks: [PROJECT, ...steps] });
  for (const update of WORK) await docket.call("update_task", { ...update, agent: "sample-agent" });
  return key;
}
