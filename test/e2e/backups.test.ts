import { randomBytes } from "node:crypto";
import {
  closeSync,
  existsSync,
  globSync,
  openSync,
  renameSync,
  statSync,
  writeSync,
} from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { docketIn, host } from "../../src/host/workerd.ts";
import { cli } from "../support/cli.ts";
import { ADMIN, freePort, scratchFolder, until } from "../support/server.ts";

const AT = "/admin/v1/workspaces/acme";
const UNLIMITED = { credential_per_minute: 1e9, workspace_per_minute: 1e9 };

/** A server that can be killed at a line of its log, with a workspace that takes several pages to copy. */
async function mortalServer() {
  const dataDir = scratchFolder();
  const port = await freePort();
  const watch = { isFatal: (_) => false, killed: Promise.withResolvers() };
  const onLog = (line) => {
    if (!watch.isFatal(line)) return;
    watch.isFatal = () => false;
    process.kill(running.pid, "SIGKILL");
    watch.killed.resolve();
  };
  const vars = { ADMIN_TOKEN: ADMIN, LOG_LEVEL: "debug" };
  const start = () => host(docketIn("dist"), { dataDir, port, vars, onLog });
  let running = await start();
  onTestFinished(() => running.stop());

  const patient = { url: running.origin, attempts: 1000, totalTimeoutMs: 60_000 };
  const operator = new DocketClient({ ...patient, key: ADMIN });
  const wanted = { id: "acme", limits: UNLIMITED };
  const { key } = await operator.request("POST", "/admin/v1/workspaces", wanted);
  const docket = new DocketClient({ ...patient, key });
  const file = randomBytes(5_000_000);
  await docket.upload("noise.bin", new Blob([file]), { keep: true });
  await docket.import(
    new Blob([`title\n${Array.from({ length: 1200 }, (_, n) => `Task ${n}`).join("\n")}`]),
  );

  async function restart(whileDown) {
    await running.stop();
    whileDown?.();
    running = await start();
  }
  return {
    dataDir,
    operator,
    docket,
    restart,
    hasFile: async () => file.equals(await (await docket.download("noise.bin")).bytes()),
    backUp: async () => (await operator.request("POST", `${AT}/backups`)).id,
    async operate(kind, body) {
      const { id } = await operator.request("POST", `${AT}/${kind}`, body);
      return until(async () => {
        const operation = await operator.request("GET", `${AT}/operations/${id}`);
        return operation.status !== "running" && operation;
      });
    },
    /** Kills the server as it logs this text, and starts it again. */
    async killAt(text) {
      watch.killed = Promise.withResolvers();
      watch.isFatal = (line) => line.includes(text);
      await watch.killed.promise;
      await restart();
    },
  };
}

/** Repeats a call until some work has ended, and returns the call's results. */
async function throughout(work, call) {
  const results = [];
  let isRunning = true;
  const ending = work.finally(() => {
    isRunning = false;
  });
  while (isRunning) results.push(await call());
  await ending;
  return results;
}

test("a move that is killed at each of its steps loses no acknowledged write", async () => {
  const { docket, operate, killAt, hasFile } = await mortalServer();
  let total = 1200;
  for (const step of ["pull", "activate", "redirect", "retire"]) {
    const moving = Promise.all([
      killAt(`"step":"${step}"`),
      operate("move", { location_hint: "oc" }),
    ]);
    const writes = await throughout(moving, () => docket.call("create_task", { title: step }));
    expect((await moving)[1].status, step).toBe("done");
    expect(writes.map(({ task }) => task.id)).toEqual(writes.map((_, n) => `T-${total + n + 1}`));
    total += writes.length;
  }
  expect((await docket.call("create_task", { title: "Last" })).task.id).toBe(`T-${total + 1}`);
  expect(await hasFile()).toBe(true);
});

test("a restore that is killed at each of its steps shows the old workspace, and then the new", async () => {
  const { docket, operate, killAt, backUp, hasFile } = await mortalServer();
  await docket.call("update_tasks", { task_ids: [1, 1200], add_labels: ["backed-up"] });
  const backup = await backUp();
  const marked = async () => (await docket.call("list_tasks", { label: "backed-up" })).total;

  const steps = ["loadBackup", "index", "pull", "activate", "redirect", "backUpReplaced", "retire"];
  for (const step of steps) {
    await docket.call("update_tasks", { task_ids: [1, 1200], remove_labels: ["backed-up"] });
    const restoring = Promise.all([killAt(`"step":"${step}"`), operate("restore", { backup })]);
    const seen = [await marked(), ...(await throughout(restoring, marked)), await marked()];
    expect(seen.join(""), step).toMatch(/^0*2+$/);
    expect((await restoring)[1]).toMatchObject({
      status: "done",
      replaced_backup: expect.any(String),
    });
  }
  expect(await hasFile()).toBe(true);
});

test("a backup that is killed at any of its parts is finished, and restores", async () => {
  const { docket, operator, operate, killAt, backUp, hasFile } = await mortalServer();
  for (const part of [0, 1, 2]) await Promise.all([killAt(`"part":${part}`), backUp()]);
  await docket.call("delete_document", { doc_id: "noise.bin", permanent: true });
  const { backups } = await operator.request("GET", `${AT}/backups`);
  expect(backups.length).toBeGreaterThanOrEqual(3);
  for (const { id } of backups) {
    expect((await operate("restore", { backup: id })).status).toBe("done");
    expect(await hasFile()).toBe(true);
  }
});

/** Overwrites the first page of a table in the largest database, or that file's header. */
function corrupt(dataDir, table) {
  const files = globSync(`${dataDir}/do/*Workspace/*.sqlite`);
  for (const file of files) new DatabaseSync(file).close();
  const sizeOf = (file) =>
    statSync(file).size + (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0);
  const [file] = files.sort((a, b) => sizeOf(b) - sizeOf(a));
  const database = new DatabaseSync(file);
  database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  const { rootpage = 1 } =
    database.prepare("SELECT rootpage FROM sqlite_master WHERE name = ?").get(table) ?? {};
  database.close();
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, Buffer.alloc(4096, 7), 0, 4096, (rootpage - 1) * 4096);
  closeSync(descriptor);
  return file;
}

const DAMAGE = [
  ["tasks", /could not be backed up/],
  ["secrets", /keys, webhooks and usage are now those of the backup/],
  ["settings", /keys, webhooks and usage are now those of the backup/],
  ["its header", /keys, webhooks and usage are now those of the backup/],
];

test.each(DAMAGE)(
  "a workspace with damage in %s is restored, or erased",
  async (table, warning) => {
    const { dataDir, docket, operator, operate, restart, backUp, hasFile } = await mortalServer();
    const backup = await backUp();
    await restart(() => corrupt(dataDir, table));
    const { status, warnings } = await operate("restore", { backup });
    expect([status, warnings]).toEqual(["done", [expect.stringMatching(warning)]]);
    expect((await docket.call("get_task", { task_id: 1200 })).task.title).toBe("Task 1199");
    expect(await hasFile()).toBe(true);

    await restart(() => corrupt(dataDir, table));
    expect(await operator.request("DELETE", AT)).toMatchObject({ erased: true });
    await expect(docket.call("list_tasks", {})).rejects.toMatchObject({ code: "unauthorized" });
    await restart();
    const left = globSync(`${dataDir}/{do/*Workspace,backups/*/*}/*`);
    expect(left.filter((file) => statSync(file).size > 200_000)).toEqual([]);
  },
);

test("the command backs up to a folder elsewhere, from which a new server is restored", async () => {
  const { serve, run, home } = cli({ ADMIN_TOKEN: ADMIN });
  async function operatorOn(data) {
    const { origin } = await serve(["--data", data, "--backups", "elsewhere", "--no-link"]);
    const out = async (args) => {
      const result = await run(`workspaces ${args} --url ${origin}`);
      expect(result.code, result.err).toBe(0);
      return result.out.trim();
    };
    return { out, docket: new DocketClient({ url: origin, key: await out("create acme") }) };
  }
  const titles = async (docket) =>
    (await docket.call("list_tasks", {})).tasks.map(({ title }) => title);

  const first = await operatorOn("first");
  await first.docket.call("create_task", { title: "Backed up" });
  const backup = await first.out("backup acme");
  expect(existsSync(`${home}/elsewhere/acme/manifests/${backup}.json`)).toBe(true);
  await first.docket.call("create_task", { title: "Exported" });
  await first.out("export acme acme.jsonl");
  expect(await first.out("move acme --location-hint weur")).toBe("Moved acme");
  await first.out("create copy --template acme");
  expect(await first.out("export copy --format csv")).toContain("Exported");

  const second = await operatorOn("second");
  expect(await second.out("backups acme")).toMatch(new RegExp(`${backup} .* requested`));
  expect(await second.out(`restore acme --backup ${backup}`)).toMatch(
    /^Restored acme\nTo take it back/,
  );
  expect(await titles(second.docket)).toEqual(["Backed up"]);
  await second.out("restore acme --file acme.jsonl");
  expect(await titles(second.docket)).toEqual(["Backed up", "Exported"]);
  expect((await run("workspaces restore acme --file elsewhere")).err).toMatch(/is a folder/);

  renameSync(`${home}/elsewhere`, `${home}/unmounted`);
  const operator = new DocketClient({ url: second.docket.origin, key: ADMIN, attempts: 1 });
  for (const path of ["backups", "uploads"])
    await expect(operator.request("POST", `${AT}/${path}`)).rejects.toThrow(/elsewhere is gone/);
  expect((await run("serve --port 0 --data third --backups acme.jsonl/x")).err).toMatch(
    /Backups cannot be kept in/,
  );
});
