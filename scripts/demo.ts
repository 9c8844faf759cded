import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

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
export async function demoKey(origin: string, adminToken: string, dataDir: string) {
  // The server keeps only a hash, so the key is kept beside its data to be shown at every start.
  const keyFile = path.join(dataDir, "demo-key");
  const saved = existsSync(keyFile) ? readFileSync(keyFile, "utf8") : undefined;
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  if (saved && (await post(`${origin}/mcp`, saved, ping)).ok) return saved;

  const workspaces = `${origin}/admin/v1/workspaces`;
  let response = await post(workspaces, adminToken, { id: "demo", name: "Demo" });
  const isNew = response.status !== 409;
  if (!isNew)
    response = await post(`${workspaces}/demo/keys`, adminToken, { name: "admin", scope: "admin" });
  if (!response.ok) throw new Error(await response.text());

  const { key } = JSON.parse(await response.text());
  if (isNew) await fill(origin, key);
  mkdirSync(dataDir, { recursive: true });
  writeFileSync(keyFile, key, { mode: 0o600 });
  return key;
}

function post(url: string, token: string, body: object): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
}

async function fill(origin: string, key: string): Promise<void> {
  const client = new Client({ name: "docket-demo", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", origin), { requestInit }));
  const call = async (name: string, args: Record<string, unknown>) => {
    const result = await client.callTool({ name, arguments: args });
    if (result.isError) throw new Error(JSON.stringify(result.content));
  };
  for (const [doc_id, content] of Object.entries(DOCUMENTS)) {
    await call("write_document", { doc_id, content });
  }
  for (const task of TASKS) await call("create_task", task);
  await client.close();
}
