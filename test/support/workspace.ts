import {
  createExecutionContext,
  evictDurableObject,
  runDurableObjectAlarm,
  runInDurableObject,
} from "cloudflare:test";
import { env } from "cloudflare:workers";
import { onTestFinished, vi } from "vitest";
import { readSecret } from "../../src/edge/auth/key.ts";
import worker from "../../src/index.ts";
import { connectTo } from "./clients.ts";

export const ORIGIN = "http://localhost";
export const ADMIN = "test-admin-token";

/** `fetch`, into the Worker. `vars` replace its settings and bindings. */
export function fetchWith(vars = {}) {
  return async (url, init) => {
    const request = new Request(url instanceof Request ? url : new URL(url, ORIGIN), init);
    request.headers.set("host", new URL(request.url).host);
    return worker.fetch(request, { ...env, ...vars }, createExecutionContext());
  };
}

export async function http(method, path, { token, body, headers, vars } = {}) {
  const response = await fetchWith(vars)(path, {
    method,
    headers: {
      ...(body !== undefined && { "content-type": "application/json" }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: typeof body === "string" || body === undefined ? body : JSON.stringify(body),
  });
  const text = new TextDecoder().decode(await response.arrayBuffer());
  const isJson = /[/+]json/.test(response.headers.get("content-type"));
  return {
    status: response.status,
    headers: response.headers,
    text,
    body: isJson && JSON.parse(text),
  };
}

export const admin = (method, path, body, headers) =>
  http(method, `/admin/v1/workspaces${path}`, { token: ADMIN, body, headers });

export const rpc = (token, method, params, options) =>
  http("POST", "/mcp", { token, body: { jsonrpc: "2.0", id: 1, method, params }, ...options });

export const listWith = (token, options) =>
  rpc(token, "tools/call", { name: "list_tasks" }, options);

export async function connect(key, era, vars) {
  const agent = await connectTo(ORIGIN, key, era, { fetch: fetchWith(vars) });
  onTestFinished(() => agent.client.close());
  return agent;
}

export const UNLIMITED = { credential_per_minute: 1e9, workspace_per_minute: 1e9 };

/** A new workspace, and a client that holds its admin key. */
export async function workspace({ era, ...settings } = {}) {
  // The runtime's timers stand still while calls follow one another with no wait. Without this one, the
  // next would make up for all that time at once, and could evict the new object as idle during a restore.
  await scheduler.wait(1);
  const id = settings.id ?? `w-${crypto.randomUUID()}`;
  const { body } = await admin("POST", "", { id, limits: UNLIMITED, ...settings });
  const object = (await readSecret(env, "key", body.key)).workspace;
  const stub = () => env.WORKSPACES.get(object);
  const inside = (work) => runInDurableObject(stub(), (_, state) => work(state));
  const newKey = async (name, scope = "write", more = {}) =>
    (await admin("POST", `/${id}/keys`, { name, scope, ...more })).body;
  return {
    ...(await connect(body.key, era)),
    ...body,
    stub,
    inside,
    newKey,
    agent: async (name, scope) => connect((await newKey(name, scope)).key, era),
    evict: () => evictDurableObject(stub()),
    sql: (query, ...values) =>
      inside(({ storage }) => storage.sql.exec(query, ...values).toArray()),
    dump: () => inside(dump),
    rowsOf: (work) => runDurableObjectAlarm(stub()).then(() => rowsOf(inside, work)),
  };
}

/** Every row of every table, as one text, but for what the alarm writes in its own time. */
export function dump({ storage: { sql } }) {
  const tables = sql
    .exec("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")
    .toArray();
  const asText = (_, value) =>
    value instanceof ArrayBuffer ? new TextDecoder().decode(value) : value;
  const rows = tables
    .filter(({ name }) => !/^(_cf_|usage|pruned)/.test(name))
    .map(({ name }) => [name, sql.exec(`SELECT * FROM ${name}`).toArray()]);
  return JSON.stringify(rows, asText);
}

/** The rows that some work reads and writes, by the runtime's own count: the one that is billed. */
async function rowsOf(inside, work) {
  const spy = await inside(({ storage }) => vi.spyOn(storage.sql, "exec"));
  await work();
  return inside(() => {
    const sum = (field) => spy.mock.results.reduce((total, { value }) => total + value[field], 0);
    const rows = { read: sum("rowsRead"), written: sum("rowsWritten") };
    spy.mockRestore();
    return rows;
  });
}

/** Moves the clock of the Worker and its objects, which share the test's isolate. */
export function travel(to) {
  const now = typeof to === "string" ? Date.parse(to) : Date.now() + to;
  const clock = vi.spyOn(Date, "now").mockReturnValue(now);
  onTestFinished(() => clock.mockRestore());
}

/** A workspace that holds a plan. Each task's title is its ref. */
export async function planned(plan, settings) {
  const w = await workspace(settings);
  await w.call("create_tasks", {
    tasks: Object.entries(plan).map(([ref, fields]) => ({ ref, title: ref, ...fields })),
  });
  return {
    ...w,
    task: async (task_id) => (await w.call("get_task", { task_id })).task,
    update: (task_id, fields) => w.call("update_task", { task_id, ...fields }),
    ready: async () =>
      (await w.call("list_tasks", { ready: true })).tasks.map(({ title }) => title),
  };
}

/** Waits for something that is on its way, for as long as the test may run. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 5 });
