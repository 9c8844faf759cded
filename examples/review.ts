// Two workers share a plan whose paths overlap, and a reviewer checks what they do. With `npm start` running:
//
//   DOCKET_KEY=dk_… npx node examples/review.ts
import { setTimeout as sleep } from "node:timers/promises";
import { DocketClient } from "../src/client/index.ts";

const { DOCKET_URL: url = "http://localhost:8780", DOCKET_KEY } = process.env;
if (!DOCKET_KEY) throw new Error("Set DOCKET_KEY to the key that npm start printed.");
const admin = new DocketClient({ url, key: DOCKET_KEY });

/** Each agent gets a key of its own, as an author is known by its key and not by its name. */
async function connect(name: string) {
  const wanted = {
    name,
    scope: "write",
    tools: ["worker"],
    expires_at: new Date(Date.now() + 3_600_000),
  };
  const { key } = await admin.request<{ key: string }>("POST", "/v1/keys", wanted);
  return new DocketClient({ url, key });
}

const { tasks } = await admin.call("create_tasks", {
  tasks: [
    { ref: "release", title: "Release", is_project: true, review: "any" },
    ...[
      { ref: "schema", title: "Design the schema", paths: ["db/"] },
      { ref: "api", title: "Build the API", paths: ["src/api/"], blocked_by: ["schema"] },
      { ref: "ui", title: "Build the UI", paths: ["src/ui/"], blocked_by: ["schema"] },
      { ref: "lint", title: "Tidy the imports", paths: ["src/**"], blocked_by: ["schema"] },
      { title: "Write the guide", blocked_by: ["api", "ui"] },
    ].map((task) => ({ ...task, parent_id: "release", checks: ["The tests pass"] })),
  ],
});
const wish = { under: tasks[0]?.id, wait_seconds: 1 };

async function work(name: string) {
  const docket = await connect(name);
  for (;;) {
    const { task, claim, open_tasks } = await docket.call("claim_task", wish);
    if (open_tasks === 0) break;
    if (!task) continue;
    await sleep(200); // The work itself. The first try at the API is hasty.
    const isHasty = task.title === "Build the API" && !task.rejections;
    const evidence = [isHasty ? "They should" : "npm test: 12 of 12 passed"];
    await docket.call("update_task", { task_id: task.id, claim, status: "completed", evidence });
    console.log(`${name} submitted "${task.title}"`);
  }
}

async function review(name: string) {
  const docket = await connect(name);
  for (;;) {
    const { task, claim, open_tasks } = await docket.call("claim_task", { ...wish, review: true });
    if (open_tasks === 0) break;
    if (!task) continue;
    const isShown = task.evidence?.[0]?.includes("passed");
    const verdict = isShown
      ? { verdict: "approve" as const }
      : { verdict: "reject" as const, note: "Run the tests." };
    await docket.call("update_task", { task_id: task.id, claim, ...verdict });
    console.log(`${name} ${isShown ? "approved" : "rejected"} "${task.title}"`);
  }
}

await Promise.all([work("ada"), work("bea"), review("rex")]);
