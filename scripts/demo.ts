import path from "node:path";
import { firstKey } from "../src/cli/first-key.ts";
import { DocketClient } from "../src/client/client.ts";

const TASKS = [
  { title: "Summarise the deposition", priority: 4, labels: ["legal"] },
  { title: "Check the inspection findings against the spec", priority: 5, labels: ["engineering"] },
  { title: "Update the budget for the pump overhaul", priority: 3, labels: ["finance"] },
  { title: "Draft next year's maintenance plan", priority: 2 },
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
  await docket.call("create_tasks", { tasks: TASKS });
  return key;
}
