import { expect } from "vitest";
import { consoleOf } from "./browser.ts";

/** A console with the member Ana signed in, at a page. `prepare` runs before she arrives. */
export async function consoleOfAna(path, { scope = "write", prepare, ...options } = {}) {
  const c = await consoleOf(undefined, options);
  const { url } = await c.admin("POST", "/acme/invitations", { name: "Ana", scope });
  await c.page.goto(url);
  await c.link("open the console").click();
  await c.page.getByRole("navigation", { name: "Main" }).waitFor();
  await prepare?.(c);
  await c.page.goto(`${c.origin}/w/acme${path}`);
  await c.page
    .getByRole("navigation", { name: "Main", includeHidden: true })
    .waitFor({ state: "attached" });
  return { ...c, item: (id) => c.page.getByRole("article", { name: new RegExp(`^${id} `) }) };
}

/** The agent claims a task, and returns a function that updates it under that claim. */
export async function takeUp({ agent }, task_id, options) {
  const { claim } = await agent.call("claim_task", { task_id, agent: "builder", ...options });
  return (update) => agent.call("update_task", { task_id, claim, ...update });
}

export async function create({ docket }, fields) {
  return (await docket.call("create_task", fields)).task.id;
}

export async function ask(c, title, note, whom) {
  const task_id = await create(c, { title });
  await c.agent.call("update_task", { task_id, status: "waiting", note, ask: whom });
  return task_id;
}

export async function submit(c, task_id, update) {
  const write = await takeUp(c, task_id);
  await write({ status: "completed", ...update });
}

/** Lets two leases on a task run out, and takes the third, whose end stalls it. */
export async function nearlyStall(c, task_id, lease_seconds) {
  for (let lapses = 0; lapses < 2; lapses++) {
    await takeUp(c, task_id, { lease_seconds: 1, agent: `builder-${lapses}` });
    await expect.poll(async () => (await c.task(task_id)).ready, { timeout: 30_000 }).toBe(true);
  }
  await takeUp(c, task_id, { lease_seconds });
}
