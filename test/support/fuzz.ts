import { env } from "cloudflare:workers";
import { expect, onTestFinished, test, vi } from "vitest";
import { audit } from "./audit.ts";
import { BACKLOGS } from "./backlogs.ts";
import { times } from "./clients.ts";
import { dice } from "./fuzz-values.ts";
import { filing } from "./transfer.ts";
import { admin, fetchWith, workspace } from "./workspace.ts";

const [ROUNDS, SEED] = [Number(env.FUZZ_ROUNDS), Number(env.FUZZ_SEED)];
/** Nothing is sent there, as a stand-in takes the place of the network. */
export const WEBHOOK_URL = "http://127.0.0.1:9/hook";
const HANG_MS = 30_000;

const INTERNAL = /"code":"internal"|\binternal: |Request id [\da-f]{8}-|"code":-32603/;
const LEAK =
  /\bat \S+ \(\S+:\d+|SQLITE_|\bSELECT .* FROM |\bsrc\/\w+\/|node_modules|\b(Type|Range|Reference)Error|Cannot (read|convert)|is not (a function|iterable)/;

/** A stream never ends by itself, so only its start is looked at. */
async function textOf(response) {
  if (!response.headers.get("content-type")?.includes("event-stream"))
    return new TextDecoder().decode(await response.arrayBuffer());
  await response.body?.cancel();
  return "";
}

/** A caller who notes each reply that no input may cause. */
function prober() {
  const faults = new Map();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const probe = { faults, sent: 0, served: 0, context: "" };

  probe.note = (kind, detail) => {
    if (!faults.has(kind)) faults.set(kind, `${kind} <- ${detail} ${probe.context}`);
  };

  probe.send = async (method, path, { token, headers, body, vars } = {}) => {
    logged.mockClear();
    const hang = Promise.withResolvers();
    const timer = setTimeout(hang.resolve, HANG_MS, { status: 599, text: "No answer" });
    const answer = fetchWith(vars)(path, {
      method,
      body,
      headers: {
        "content-type": "application/json",
        // Each call has an address of its own, or the throttles would answer most of them.
        "cf-connecting-ip": crypto.randomUUID(),
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
      },
    })
      .then(async (response) => ({
        status: response.status,
        headers: response.headers,
        text: await textOf(response),
      }))
      .catch((error) => ({ status: 599, text: `${error}` }));
    const reply = await Promise.race([answer, hang.promise]);
    clearTimeout(timer);

    const { status, text } = reply;
    probe.sent++;
    if (status < 400 && !/"isError":true|"error":\{/.test(text)) probe.served++;
    if (status >= 500 || INTERNAL.test(text) || LEAK.test(text)) {
      const { error, stack = [] } = JSON.parse(
        /^\{.*\}$/.exec(logged.mock.calls[0]?.[0])?.[0] ?? "{}",
      );
      const cause = error ? `${error} ${stack.slice(0, 3)}` : text.slice(0, 250);
      const request = JSON.stringify([method, path, headers, typeof body === "string" ? body : ""]);
      probe.note(
        `${status} ${cause.replace(/\d{3,}/, "N")}`,
        request.replace(/(.{1,4}?)\1{20,}/g, "$1…").slice(0, 600),
      );
    }
    return reply;
  };

  /** The result of a tool, if it gave one. */
  probe.call = async (token, name, args = {}) => {
    const body = JSON.stringify(args);
    const { status, text } = await probe.send("POST", `/v1/tools/${name}`, { token, body });
    return status === 200 ? JSON.parse(text) : undefined;
  };

  probe.audit = async (w) => {
    for (const broken of await w.inside(({ storage }) =>
      audit((query) => storage.sql.exec(query).toArray()),
    ))
      probe.note(broken.split(":")[0], broken);
  };

  /** Whatever was let in must come out again, in an export that restores. */
  probe.restore = async (w) => {
    const copy = await workspace();
    const { text: body } = await probe.send("GET", "/v1/export", {
      token: (await w.newKey("backup")).key,
    });
    const { status, text } = await probe.send("POST", "/v1/import", { token: copy.key, body });
    if (status !== 200) probe.note("An export did not restore", text);
    await admin("DELETE", `/${copy.id}`);
  };
  return probe;
}

/** A test of generated cases. `prepare` returns a function that tries one of them. */
export function fuzz(name, cases, prepare) {
  const run = async () => {
    // Whatever address a case comes up with, its request ends here.
    const web = vi.spyOn(globalThis, "fetch");
    web.mockImplementation(async () => new Response(null, { status: 404 }));
    onTestFinished(() => web.mockRestore());

    const probe = prober();
    for (let round = 0; round < ROUNDS; round++) {
      const w = await furnished();
      try {
        const attempt = await prepare({ w, probe, web, d: await dice(SEED * 100_003 + round) });
        for (let index = 0; index < cases; index++) await attempt(index);
        await probe.audit(w);
        await probe.restore(w);
      } finally {
        // Its webhooks must not outlive the stand-in for the network.
        await admin("DELETE", `/${w.id}`);
      }
    }
    if (ROUNDS > 1)
      console.log(
        `${name}: ${cases * ROUNDS} cases, ${probe.served} of ${probe.sent} requests served`,
      );
    expect([...probe.faults.values()].join("\n\n")).toBe("");
    expect({}.polluted).toBeUndefined();
    // Cases that are all refused at the door would prove little.
    expect(probe.served).toBeGreaterThan(probe.sent / 20);
  };
  test(name, run, 180_000 * ROUNDS);
}

/** A workspace with some of everything that can be stored. */
async function furnished() {
  const w = await filing({ timezone: "Pacific/Kiritimati" });
  const content = "# Plan\r\n\r\nalice has a plan.\r\n\r\n## Risks\r\n\r\nNone 😀.\r\n";
  await w.call("write_document", { doc_id: "a.md", content });
  await w.upload("specs/b.html", "<!doctype html><h1>Plan</h1><p>a plan</p>");
  await w.call("create_tasks", {
    tasks: [
      { ref: "top", title: "A plan", labels: ["plan"], docs: ["a.md#Risks"], due: "2027-01-01" },
      { ref: "first", title: "First", parent_id: "top", assignee: "alice" },
      { title: "Second", parent_id: "top", blocked_by: ["first"], description: "a plan" },
      ...times(3, (n) => ({ title: `Loose ${n}`, priority: n + 1, docs: ["a.md"] })),
      {
        ref: "project",
        title: "Audit",
        is_project: true,
        review: "any",
        checks: ["It is paid"],
        metadata: { team: "ops" },
      },
      { title: "Scan", parent_id: "project", paths: ["src/**"], links: ["a.md"] },
      { title: "Rotate", parent_id: "project", start: "2099-01-01", repeat: "monthly" },
    ],
  });
  await w.import(BACKLOGS.beads);
  const { claim } = await w.call("claim_task", { task_id: 4, agent: "alice" });
  await w.call("update_task", { task_id: 4, note: "Begun", claim });
  await w.call("update_task", { task_id: 5, status: "completed", add_labels: ["a"] });
  await w.call("edit_document", { doc_id: "a.md", old_str: "None", new_str: "Some" });
  await w.call("delete_task", { task_id: 6 });
  const author = await w.agent("author");
  await author.call("update_task", { task_id: 8, status: "completed", note: "Scanned" });
  await author.call("update_task", { task_id: 2, status: "waiting", note: "Which plan?" });

  const known = [
    [/^(task_ids?|parent_id)$|blocked_by$/, times(15, (n) => `T-${n + 1}`)],
    [/doc_id$|docs$/, ["a.md", "a.md", "specs/b.html", "c.txt", "a.md#Risks"]],
    [/^(id|target)$/, ["T-1", "T-4", "a.md", "a.md#Plan"]],
    [/claim$/, [claim, "", ""]],
    [/^(due|due_before)$|since$/, ["2027-03-01", "today", "last_week", "9999-12-31", "0001-01-01"]],
    [/^expires_at$/, ["2099-01-01", "9999-12-31T23:59:59Z"]],
    [/^(from|to)$/, ["2026-01-01", "9999-12-31"]],
    [/^section$/, ["Plan", "Risks"]],
    [/^timezone$/, ["UTC", "Asia/Kathmandu"]],
    [/^charset$/, ["utf-8", "utf-16le", "shift_jis"]],
    [/^cursor$/, [""]],
    [/^under$/, ["T-1", "T-7", "Audit"]],
    [/^doc$/, ["a.md", "a.md#Risks"]],
    [/^start$/, ["2020-01-01", "2099-01-01T09:00:00Z", "9999-12-31"]],
    [/^repeat$/, ["daily", "weekdays", "monthly", "0 9 29 2 *"]],
    [/links$/, ["a.md", "specs/b.html"]],
    [/paths$/, ["src/**", "src/a.ts", "*.md"]],
    [/^metadata$/, [{ team: "ops" }, { team: "web", size: "3" }]],
    [/tools$/, ["undo", "search"]],
    [/^url$/, [WEBHOOK_URL]],
    [/^columns$/, [{ Estimate: "checks" }, { Details: "title", Task: "extra" }]],
    [/^statuses$/, [{ "On hold": "cancelled" }, { Done: "waiting" }]],
    [/^priorities$/, [{ High: 1 }]],
    [/^preview$/, ["20.1"]],
  ];
  return { ...w, known };
}
