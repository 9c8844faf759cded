import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { storageFor } from "../../src/backups/storage.ts";
import { DAY } from "../../src/model/limits.ts";
import { createMany } from "../support/clients.ts";
import { filesOf, operated } from "../support/copies.ts";
import { filing } from "../support/transfer.ts";
import { ADMIN, admin, eventually, fetchWith, http, travel } from "../support/workspace.ts";

test("backups are listed newest first and in pages, and leave no trigger behind", async () => {
  const w = await operated({ pages: true });
  const first = await admin("POST", `/${w.id}/backups`);
  expect(first).toMatchObject({ status: 201, body: { reason: "requested" } });
  expect(first.body.bytes).toBeGreaterThan(2_500_000);
  const second = await w.backUp();

  const { body: page } = await admin("GET", `/${w.id}/backups?limit=1`);
  expect(page.backups).toMatchObject([{ id: second }]);
  const { body: rest } = await admin("GET", `/${w.id}/backups?cursor=${page.next_cursor}`);
  expect(rest).toEqual({ backups: [first.body] });
  expect(await w.sql("SELECT name FROM sqlite_master WHERE type = 'trigger'")).toEqual([]);
  expect(await w.sql("SELECT * FROM copy_changes")).toEqual([]);
});

test("a workspace is backed up a day after it changes, and old backups go but for the newest", async () => {
  const w = await operated();
  async function after(days) {
    travel(days * DAY);
    await runDurableObjectAlarm(w.stub());
    return (await w.backups()).map(({ reason }) => reason);
  }
  expect(await after(0.5)).toEqual([]);
  expect(await after(0.6)).toEqual(["daily"]);
  await w.call("list_tasks");
  expect(await after(3)).toEqual(["daily"]);
  await w.call("create_task", { title: "More" });
  expect(await after(1.1)).toEqual(["daily", "daily"]);

  await env.BACKUPS.put(`${w.id}/manifests/stray.json`, "{}");
  const [{ id: newest }] = await w.backups();
  expect(await after(24)).toEqual(["daily", "daily"]);
  expect(await after(3)).toEqual(["daily"]);
  expect(await after(60)).toEqual(["daily"]);
  expect((await filesOf(w.id)).filter((key) => !key.includes(newest))).toEqual([
    `${w.id}/manifests/stray.json`,
  ]);
});

test("erasing a workspace erases its backups, and no other's", async () => {
  const id = `w-${crypto.randomUUID()}`;
  const others = [await operated({ id: `${id}.b` }), await operated({ id: id.toUpperCase() })];
  const w = await operated({ id });
  for (const one of [w, ...others]) await one.backUp();
  await admin("DELETE", `/${id}`);
  expect(await filesOf(id)).toEqual([]);
  for (const other of others) expect(await other.backups()).toHaveLength(1);
});

test("a server with no bucket says what it lacks, and a jurisdiction needs its own", async () => {
  const w = await operated();
  const { status, body } = await http("GET", `/admin/v1/workspaces/${w.id}/backups`, {
    token: ADMIN,
    vars: { BACKUPS: undefined },
  });
  expect(status).toBe(409);
  expect(body.detail).toMatch(/Bind an R2 bucket as BACKUPS/);
  expect(storageFor(env, "eu")).toBeUndefined();
  expect(storageFor({ BACKUPS_FEDRAMP_HIGH: env.BACKUPS }, "fedramp-high")).toBeDefined();
});

test("the operator exports any workspace, even a suspended one", async () => {
  const w = await operated();
  const answers = await w.answers();
  await admin("PATCH", `/${w.id}`, { suspended: true });
  const { text } = await admin("GET", `/${w.id}/export`);
  const copy = await filing();
  await copy.import(text);
  expect(await copy.tasks()).toHaveLength(answers.tasks.length);
  expect((await admin("GET", `/${w.id}/export?format=csv`)).text).toContain("Take card payments");
});

/** Downloads an export, and does something before each piece of it is taken. */
async function exportWhile(w, between) {
  const headers = { authorization: `Bearer ${w.key}` };
  const { body } = await fetchWith()("/v1/export", { headers });
  const pieces = [];
  for await (const piece of body) {
    pieces.push(piece);
    await between();
  }
  return new Blob(pieces).text();
}

test("an export ends though a write comes between any two of its steps", async () => {
  const w = await operated({ pages: true });
  let isWriting = true;
  const writer = async () => {
    while (isWriting) await w.call("update_task", { task_id: 8, note: "Busy" });
  };
  const writing = Promise.all([writer(), writer()]);
  const archive = await exportWhile(w, () => createMany(w, 2, () => ({ title: "Meanwhile" })));
  isWriting = false;
  await writing;
  const copy = await filing();
  expect((await copy.import(archive)).created).toBeGreaterThan(42);
});

test("history does not expire under an export", async () => {
  const w = await operated({ pages: true });
  travel(100 * DAY);
  const archive = await exportWhile(w, () => runDurableObjectAlarm(w.stub()));
  expect(archive).toContain('"type":"end"');
  travel(DAY);
  await eventually(async () => {
    await runDurableObjectAlarm(w.stub());
    expect(await w.sql("SELECT seq FROM log")).toEqual([]);
  });
});
