import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { BackupArchive } from "../../src/backups/archive.ts";
import { requireStorage } from "../../src/backups/storage.ts";
import { DAY, MINUTE } from "../../src/model/limits.ts";
import { WORKSPACE_MIGRATIONS } from "../../src/store/migrations.ts";
import { answersOf } from "../promises/answers.ts";
import { filesOf, operated, operatorOf, sqlIn, stubOf } from "../support/copies.ts";
import { member } from "../support/people.ts";
import { clientFor, filing, refusalOf } from "../support/transfer.ts";
import { ADMIN, admin, fetchWith, listWith, travel } from "../support/workspace.ts";

async function spoil(w) {
  await w.call("delete_task", { task_id: 8, permanent: true });
  await w.call("edit_document", { doc_id: "plan.md", old_str: "Draft", new_str: "Ruined" });
  return w.call("create_task", { title: "After the backup" });
}

test("a restore brings back tasks, documents and history, and can itself be taken back", async () => {
  const w = await operated({ pages: true });
  const before = await w.answers();
  const backup = await w.backUp();
  await spoil(w);
  const spoiled = await w.answers();

  const { status, replaced_backup } = await w.restore({ backup });
  expect(status).toBe("done");
  expect(await w.answers()).toEqual(before);
  expect(await w.backups()).toMatchObject([{ id: replaced_backup, reason: "replaced" }, {}]);

  await w.restore({ backup: replaced_backup });
  expect(await w.answers()).toEqual(spoiled);
});

test("keys, members, webhooks, settings and usage stay as they are now", async () => {
  const w = await operated();
  const doomed = await w.newKey("doomed");
  const backup = await w.backUp();
  await admin("DELETE", `/${w.id}/keys/${doomed.id}`);
  const later = await w.newKey("later");
  const ana = await member(w, "Ana");
  await spoil(w);
  await admin("POST", `/${w.id}/webhooks`, { url: "https://hooks.example/restored" });
  await admin("PATCH", `/${w.id}`, { name: "Renamed" });
  const present = () =>
    Promise.all(
      ["", "/keys", "/members", "/webhooks", "/usage"].map(async (path) => {
        const { storage_bytes: _, ...body } = (await admin("GET", `/${w.id}${path}`)).body;
        return JSON.parse(JSON.stringify(body, (key, value) => (key === "bytes" ? 0 : value)));
      }),
    );
  const before = await present();

  await w.restore({ backup });
  expect(await present()).toEqual(before);
  expect((await listWith(doomed.key)).status).toBe(401);
  expect((await listWith(later.key)).status).toBe(200);
  expect((await ana.request("GET", "/v1/members")).status).toBe(200);
  const { events } = (await admin("GET", `/${w.id}/audit`)).body;
  expect(events[0]).toMatchObject({ action: "workspace.restored", details: { backup } });
});

test("the ids of tasks and changes that a restore dropped are not given out again", async () => {
  const w = await operated();
  const backup = await w.backUp();
  const lost = await spoil(w);
  const { next_cursor: cursor } = await w.call("list_changes", { limit: 200 });
  await w.restore({ backup });

  const next = await w.call("create_task", { title: "After the restore" });
  expect([lost.task.id, next.task.id]).toEqual(["T-13", "T-14"]);
  expect(next.change).toBeGreaterThan(lost.change);
  expect((await w.call("list_changes", { cursor })).changes).toMatchObject([{ target: "T-14" }]);
  const { claim } = await w.call("claim_task", { task_id: "T-14" });
  await w.call("update_task", { task_id: "T-14", claim, status: "completed" });
  expect((await (await filing()).import(await w.export())).created).toBe(13);
});

test("an agent whose claim a restore dropped is told to stop", async () => {
  const w = await operated();
  const backup = await w.backUp();
  const { claim } = await w.call("claim_task", { task_id: 8 });
  await w.restore({ backup });
  const refusal = await w.fail("update_task", { task_id: 8, claim, status: "completed" });
  expect(refusal).toMatch(/^claim_ended: .*was restored/);
});

test("a member who was erased since the backup stays erased", async () => {
  const w = await operated();
  const ana = await member(w, "Ana Quintero");
  await ana.call("update_task", { task_id: 8, assignee: "me", note: "My diagnosis" });
  const backup = await w.backUp();
  await admin("DELETE", `/${w.id}/members/${ana.id}?erase`);
  await w.restore({ backup });
  expect(await w.export()).not.toMatch(/Quintero|diagnosis/);
});

test("start dates follow the present time zone", async () => {
  const w = await operated();
  await w.call("update_task", { task_id: 8, start: "2100-06-01" });
  const backup = await w.backUp();
  await admin("PATCH", `/${w.id}`, { timezone: "Asia/Tokyo" });
  await w.restore({ backup });
  expect((await w.task(8)).not_before).toBe("2100-05-31T15:00:00.000Z");
});

test.each([
  ["is missing", (key) => env.BACKUPS.delete(key)],
  ["does not match its checksum", (key) => env.BACKUPS.put(key, "other bytes")],
])("a backup whose last part %s changes nothing", async (fault, damage) => {
  const w = await operated({ pages: true });
  const backup = await w.backUp();
  await damage((await filesOf(w.id)).at(-1));
  await spoil(w);
  const before = await w.answers();

  const error = await w.failure({ backup });
  expect(error).toMatch(new RegExp(`part \\d+ ${fault}.*The workspace is as it was`));
  expect(await w.answers()).toEqual(before);
  expect((await w.move()).status).toBe("done");
});

/** Rewrites a backup of one page. */
async function rewrite(w, backup, edit) {
  const archive = new BackupArchive(requireStorage(env, undefined), w.id);
  const manifest = await archive.readManifest(backup);
  const page = JSON.parse(await archive.readPart(manifest, 0));
  edit(page);
  const { sha256 } = await archive.writePart(backup, 0, JSON.stringify(page));
  await archive.writeManifest({ ...manifest, sha256: [sha256] });
}

test("a backup of an earlier format is migrated, and one of a later format is refused", async () => {
  const w = await operated();
  const before = await w.answers();
  const backup = await w.backUp();
  await spoil(w);
  // A backup of format 4 lacks the tables and the columns that later migrations add.
  const later = WORKSPACE_MIGRATIONS.slice(4).join();
  await rewrite(w, backup, (page) => {
    page.format.docket = 4;
    page.tables = page.tables.filter(({ name }) => !later.includes(`CREATE TABLE ${name} `));
    for (const table of page.tables) {
      const isOld = (_, at) => !later.includes(`${table.name} ADD COLUMN ${table.columns[at]} `);
      table.rows = table.rows.map((row) => row.filter(isOld));
      table.columns = table.columns.filter(isOld);
    }
  });
  expect((await w.restore({ backup })).status).toBe("done");
  expect(await w.answers()).toEqual(before);

  await rewrite(w, backup, (page) => {
    page.format.docket = 1000;
  });
  expect(await w.failure({ backup })).toMatch(/from a later release/);
});

test("a request that names nothing to restore from is refused, with the cause", async () => {
  const [w, other] = [await operated(), await operated()];
  const refusal = async (body) => (await admin("POST", `/${w.id}/restore`, body)).body.detail;
  const at = new Date(Date.now() - MINUTE).toISOString();
  const { id: upload } = (await admin("POST", `/${other.id}/uploads`)).body;
  expect(await refusal({})).toMatch(/exactly one of/);
  expect(await refusal({ backup: await w.backUp(), at })).toMatch(/exactly one of/);
  expect(await refusal({ backup: "../other" })).toMatch(/must be the id of a backup/);
  expect(await refusal({ backup: await other.backUp() })).toMatch(/no backup/);
  expect(await refusal({ upload })).toMatch(/no such upload/);
  expect(await refusal({ upload: (await w.move()).id })).toMatch(/no such upload/);
  expect(await refusal({ upload: "nonsense" })).toMatch(/no upload/);
  expect(await refusal({ at: "2020-01-01T00:00:00Z" })).toMatch(/last 30 days/);
  expect(await refusal({ at })).toMatch(/only Cloudflare's network/);
});

test("a repeat of a restore whose answer was lost does not restore again", async () => {
  const w = await operated();
  const request = [`/${w.id}/restore`, { backup: await w.backUp() }, { "idempotency-key": "once" }];
  const first = await w.finished(await admin("POST", ...request));
  const { task } = await w.call("create_task", { title: "Kept" });
  expect(await w.finished(await admin("POST", ...request))).toEqual(first);
  expect((await w.task(task.id)).title).toBe("Kept");
});

async function sendPart(w, upload, offset, body) {
  const url = `/admin/v1/workspaces/${w.id}/uploads/${upload}?offset=${offset}`;
  const headers = { authorization: `Bearer ${ADMIN}` };
  return (await fetchWith()(url, { method: "PUT", headers, body })).json();
}

test("an export is restored in place from parts, which may be cut anywhere and sent twice", async () => {
  const w = await operated({ pages: true });
  const before = await w.answers();
  const file = new TextEncoder().encode(await w.export());
  await spoil(w);

  const { id: upload } = (await admin("POST", `/${w.id}/uploads`)).body;
  const size = 1_500_001;
  expect((await sendPart(w, upload, size, "x")).detail).toMatch(/offset must be at most 0/);
  for (let offset = 0; offset < file.length; offset += size) {
    const part = file.slice(offset, offset + size);
    await sendPart(w, upload, offset, part.slice(0, 1234));
    expect(await sendPart(w, upload, offset, part)).toEqual({ bytes: offset + part.length });
  }
  const { replaced_backup, id } = await w.restore({ upload });
  expect(await w.answers()).toEqual(before);
  expect(await w.backups()).toMatchObject([{ id: replaced_backup }]);
  expect(await sqlIn(stubOf(id))("SELECT * FROM copy_upload")).toEqual([]);
  expect((await sendPart(w, upload, 0, "x")).detail).toMatch(/no such upload/);
});

test("an upload is dropped after a day without a part, or when another begins", async () => {
  const w = await operated();
  const begin = async () => (await admin("POST", `/${w.id}/uploads`)).body.id;
  const [first, second] = [await begin(), await begin()];
  expect((await sendPart(w, first, 0, "x")).detail).toMatch(/no such upload/);
  expect(await sendPart(w, second, 0, "x")).toEqual({ bytes: 1 });
  travel(DAY + MINUTE);
  await runDurableObjectAlarm(stubOf(second));
  expect((await sendPart(w, second, 1, "y")).detail).toMatch(/no such upload/);
  expect(await w.tasks()).toHaveLength(12);
});

test("another workspace's export goes only into an empty one, and another kind of file nowhere", async () => {
  const [w, other, empty] = [await operated(), await operated(), await filing()];
  async function uploadTo(target, file) {
    const { id: upload } = (await admin("POST", `/${target.id}/uploads`)).body;
    return { upload, ...(await sendPart(target, upload, 0, file)) };
  }
  const archive = await other.export();
  const { upload } = await uploadTo(w, archive);
  expect(await w.failure({ upload })).toContain(`an export of the workspace "${other.id}"`);
  await operatorOf(empty.id).restore({ upload: (await uploadTo(empty, archive)).upload });
  expect(await empty.tasks()).toHaveLength(12);
  expect((await uploadTo(w, await w.export("csv"))).detail).toMatch(/does not begin as the export/);
});

test("an uploaded export that is cut short changes nothing", async () => {
  const w = await operated();
  const { id: upload } = (await admin("POST", `/${w.id}/uploads`)).body;
  await sendPart(w, upload, 0, (await w.export()).slice(0, -200));
  await spoil(w);
  const before = await w.answers();
  const error = await w.failure({ upload });
  expect(error).toMatch(/cut short/);
  expect(await w.answers()).toEqual(before);
});

test("after a server's loss, a new workspace of the same id is restored from the old one's backup", async () => {
  const w = await operated();
  const ana = await member(w, "Ana");
  await ana.call("update_task", { task_id: 8, assignee: "me" });
  const before = await w.answers();
  const backup = await w.backUp();
  const kept = [];
  for (const key of await filesOf(w.id))
    kept.push([key, await (await env.BACKUPS.get(key)).bytes()]);
  await admin("DELETE", `/${w.id}`);
  for (const [key, bytes] of kept) await env.BACKUPS.put(key, bytes);

  const docket = clientFor((await admin("POST", "", { id: w.id })).body.key);
  await operatorOf(w.id).restore({ backup });
  expect(await answersOf(docket)).toEqual(before);
  expect(await refusalOf(w.docket.call("list_tasks", {}))).toMatch(/^unauthorized/);
});
