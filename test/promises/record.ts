// Records a data folder and an export of this build, which every later one must open:
// node test/promises/record.ts <name>. Run it when the stored format changes, and keep the earlier ones.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { DocketClient } from "../../src/client/index.ts";
import { serve } from "../../src/host/serve.ts";
import { BACKLOGS } from "../support/backlogs.ts";
import { pdfOf } from "../support/files.ts";
import { furnish } from "../support/showroom.ts";
import { answersOf } from "./answers.ts";

const target = path.join(import.meta.dirname, process.argv[2] ?? "");
mkdirSync(target);
const scratch = mkdtempSync(path.join(os.tmpdir(), "docket-record-"));

// The server believes that it is the year 2100, so that no lease, session or history in it expires.
const dist = path.join(scratch, "dist");
cpSync("dist", dist, { recursive: true });
const clock = `Date.now = ((now) => () => now() + ${Date.UTC(2100, 0) - Date.now()})(Date.now);\n`;
writeFileSync(`${dist}/worker/index.js`, clock + readFileSync("dist/worker/index.js", "utf8"));

const server = await serve({ dist, folder: path.join(scratch, "data"), onLog() {} });
const clientOf = (key) => new DocketClient({ url: server.origin, key });
const operator = clientOf(server.adminToken);
const admin = (method, below, body) =>
  operator.request(method, `/admin/v1/workspaces${below}`, body);
const { key } = await admin("POST", "", { id: "kept", timezone: "Europe/Paris" });
await admin("POST", "", { id: "erased" });
await admin("DELETE", "/erased");
const [docket, agent, revoked] = [
  clientOf(key),
  await admin("POST", "/kept/keys", { name: "agents", scope: "write" }),
  await admin("POST", "/kept/keys", { name: "revoked", scope: "read" }),
];
await admin("DELETE", `/kept/keys/${revoked.id}`);

await furnish({ docket, agent: clientOf(agent.key) });
await docket.import(new Blob([BACKLOGS.beads]));
await docket.upload("報告/report.pdf", new Blob([pdfOf(["Revenue rose"])]));
await docket.call("edit_document", {
  doc_id: "報告/report.pdf",
  old_str: "rose",
  new_str: "soared 😀",
});
await docket.call("rename_document", { doc_id: "plan.md", new_doc_id: "plans/main.md" });
await docket.call("write_document", { doc_id: "rules.md", content: "# Rules\nBe brief.\n" });
await docket.call("update_tasks", { task_ids: [2, 4], note: "Read the rules", interrupt: true });
for (const task_id of [2, 4])
  await docket.call("update_task", { task_id, add_docs: ["rules.md#Rules"] });
await docket.call("edit_document", { doc_id: "rules.md", old_str: "# Rules", new_str: "# Style" });
await docket.call("write_document", { doc_id: "gone.md", content: "Soon in the trash\n" });
await docket.call("delete_document", { doc_id: "gone.md" });
await docket.call("write_document", { doc_id: "gone.md", content: "In its place\n" });
const mistake = await docket.call("update_task", { task_id: 5, title: "A mistake", note: "Oops" });
await docket.call("undo", { change_ids: [mistake.change] });
await docket.call("delete_document", { doc_id: "specs/refunds.md", permanent: true });
const trashed = (await docket.call("delete_task", { task_id: 8 })).change;
const { claim } = await docket.call("claim_task", { task_id: 9 }, { idempotencyKey: "kept" });
async function cookieFrom(secret, prefix) {
  const { headers } = await fetch(`${server.origin}/v1/session`, {
    method: "POST",
    headers: { "x-docket-csrf": "1" },
    body: JSON.stringify({ secret }),
  });
  return new RegExp(`=(${prefix}[\\w-]+)`).exec(headers.get("set-cookie"))[1];
}
const session = await cookieFrom(key, "ds_");
const invitation = await admin("POST", "/kept/invitations", { name: "Ana", scope: "write" });
const device = await cookieFrom(invitation.url, "da_");
await docket.call("update_task", { task_id: 10, assignee: "Ana" });
const { tasks: plan } = await docket.call("create_tasks", {
  tasks: [
    { ref: "audit", title: "Audit", is_project: true, priority: 5, review: "any" },
    {
      title: "Scan",
      parent_id: "audit",
      checks: ["No findings"],
      paths: ["src/**"],
      metadata: { team: "ops" },
    },
    {
      title: "Rotate",
      parent_id: "audit",
      start: "2100-06-01",
      repeat: "monthly",
      links: ["https://example.com/7"],
    },
  ],
});
await clientOf(agent.key).call("update_task", {
  task_id: plan[1].id,
  status: "completed",
  evidence: ["None"],
  note: "Look, @Ana.",
});
await admin("POST", "/kept/backups");
await admin("POST", "/kept/move", { location_hint: "weur" });
// It comes last, and the test removes it before it writes, so nothing is ever sent to it.
await admin("POST", "/kept/webhooks", { url: "http://127.0.0.1:9/hook" });

const kept = {
  key,
  revoked: revoked.key,
  session,
  device,
  claim,
  trashed,
  answers: await answersOf(docket),
};
writeFileSync(`${target}/expected.json`, `${JSON.stringify(kept)}\n`);
writeFileSync(`${target}/export.jsonl`, await (await docket.export()).bytes());
await server.stop();
execFileSync("tar", [
  "-czf",
  `${target}/data.tar.gz`,
  "--owner=0",
  "--group=0",
  "--numeric-owner",
  "-C",
  scratch,
  "data",
]);
rmSync(scratch, { recursive: true });
