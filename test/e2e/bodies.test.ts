import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { ADMIN, startServer, until } from "../support/server.ts";

const JSON_TYPE = "application/json";
const FORM_TYPE = "application/x-www-form-urlencoded";
const CALL = {
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "create_task", arguments: { title: "Sent" } },
};

/** Each way in for a body: how a good one reads, and how its limit is named. */
const DOORS = [
  { line: "POST /mcp", type: JSON_TYPE, body: JSON.stringify(CALL), limit: "8 MiB" },
  { line: "POST /v1/tools/create_task", type: JSON_TYPE, body: '{"title":"Sent"}', limit: "8 MiB" },
  { line: "PUT /v1/files/a.txt", type: "text/plain", body: "Some words.\n", limit: "20 MiB" },
  {
    line: "POST /v1/import",
    type: "text/csv",
    body: `Title\n${"x".repeat(80)}\n`,
    limit: "50 MiB",
  },
];
const OTHER_DOORS = [
  {
    line: "POST /admin/v1/workspaces",
    type: JSON_TYPE,
    body: '{"id":"b"}',
    limit: "8 MiB",
    token: ADMIN,
  },
  { line: "POST /oauth/register", type: JSON_TYPE, body: '{"client_name":"a"}', limit: "64 KiB" },
  ...["/oauth/token", "/oauth/consent", "/authorize"].map((path) => ({
    line: `POST ${path}`,
    type: FORM_TYPE,
    body: "a=bcd",
    limit: "64 KiB",
  })),
];

async function serving() {
  const server = await startServer({ LOG_LEVEL: "error" });
  const { host, hostname, port } = new URL(server.origin);

  /** A request whose body the test writes by hand: in chunks, unless its `length` is declared. */
  async function begin(key, { line, type, token = key }, length) {
    const socket = connect(Number(port), hostname);
    onTestFinished(() => socket.destroy());
    await once(socket, "connect");
    const answer = Promise.withResolvers();
    const request = { socket, answer: answer.promise, answered: false };
    let text = "";
    const settle = () => {
      request.answered = true;
      answer.resolve({ status: Number(text.split(" ")[1]), text });
    };
    socket.on("error", () => {}).on("close", settle);
    socket.on("data", (data) => {
      text += data;
      const [head, ...rest] = text.split("\r\n\r\n");
      const declared = /content-length: (\d+)/i.exec(head)?.[1];
      if (
        declared
          ? Buffer.byteLength(rest.join("\r\n\r\n")) >= declared
          : text.endsWith("\r\n0\r\n\r\n")
      )
        settle();
    });

    const framing = length ? `content-length: ${length}` : "transfer-encoding: chunked";
    const headers = [
      `host: ${host}`,
      `authorization: Bearer ${token}`,
      `content-type: ${type}`,
      framing,
    ];
    socket.write(`${line} HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n`);
    const framed = (part) =>
      length ? part : `${Buffer.byteLength(part).toString(16)}\r\n${part}\r\n`;
    request.write = (part) => new Promise((resolve) => socket.write(framed(part), resolve));
    return request;
  }

  async function workspace(id) {
    const { key } = await server.admin("POST", "", { id });
    const ask = (path, body) =>
      fetch(server.origin + path, {
        method: body === undefined ? "GET" : "POST",
        headers: { authorization: `Bearer ${key}`, connection: "close" },
        body,
      });
    const call = async (name, args = {}) =>
      (await ask(`/v1/tools/${name}`, JSON.stringify(args))).json();
    return {
      ask,
      call,
      begin: (door, length) => begin(key, door, length),
      changes: async () => (await call("list_changes")).changes,
    };
  }
  return workspace;
}

/** An export with more records than one step of a restore takes, so that a part of it is stored. */
async function exportFrom(w) {
  const tasks = Array.from({ length: 200 }, () => ({ title: "x", description: "y".repeat(2000) }));
  for (let n = 0; n < 6; n++) await w.call("create_tasks", { tasks });
  return (await w.ask("/v1/export")).text();
}
const LONGEST_LINE = 6 * LIMITS.documentBytes + 10_000;
const RESTORE = { line: "POST /v1/import", type: "application/x-ndjson" };

test("an endless body is cut off at its limit, while other calls are answered", async () => {
  const w = await (await serving())("a");
  const filler = "x".repeat(32 * 1024);
  const endless = { ...RESTORE, body: '{"docket":"export","version":1,"id":"' };

  for (const door of [...DOORS, ...OTHER_DOORS, endless]) {
    const request = await w.begin(door);
    await request.write(door.body);
    await request.write(filler);
    expect(await w.changes()).toEqual([]);
    // The body never ends, but it rests just past the limit: a write to a socket that the server has
    // closed would lose the answer.
    const [count, unit] = door.limit?.split(" ") ?? [];
    const most = count ? count * (unit === "MiB" ? 1024 ** 2 : 1024) : LONGEST_LINE;
    await request.write("x".repeat(most + 1 - door.body.length - filler.length));
    expect.soft(await request.answer, door.line).toEqual({
      status: door.limit ? 413 : 400,
      text: expect.stringContaining(door.limit ?? "a line longer than"),
    });
    request.socket.destroy();
  }
  expect(await w.changes()).toEqual([]);
});

test("a body that is declared too large is refused before it is sent", async () => {
  const w = await (await serving())("a");
  for (const door of [...DOORS, ...OTHER_DOORS]) {
    const request = await w.begin(door, 10 ** 12);
    // An import is judged by its start, as an export may be of any size.
    await request.write(door.body);
    expect
      .soft(await request.answer, door.line)
      .toEqual({ status: 413, text: expect.stringContaining(door.limit) });
  }
});

test("a stalled body is given up, and a slow but steady one is served", async () => {
  const workspace = await serving();
  const [stalled, steady, restoring] = await Promise.all(["a", "b", "c"].map(workspace));
  const backup = await exportFrom(await workspace("d"));

  const stall = async (w, door, length) => {
    const request = await w.begin(door, length);
    await request.write(door.body.slice(0, -2));
    expect
      .soft(await request.answer, `${door.line}, stalled`)
      .toEqual({ status: 400, text: expect.stringContaining("stalled for 20 s") });
  };
  // Longer in all than one pause may be.
  const trickle = async (door, declared) => {
    const request = await steady.begin(door, declared && door.body.length);
    for (let n = 0; n < 6; n++) {
      await sleep(n === 0 ? 0 : LIMITS.bodyPauseMs / 4.5);
      await request.write(
        door.body.slice((n * door.body.length) / 6, ((n + 1) * door.body.length) / 6),
      );
    }
    if (!declared) await request.write("");
    expect.soft(await request.answer, `${door.line}, slow`).toMatchObject({ status: 200 });
  };
  const large = { ...DOORS[2], line: "PUT /v1/files/large.txt", body: "word\n".repeat(20_000) };

  await Promise.all([
    ...[...DOORS, ...OTHER_DOORS].flatMap((door) => [
      stall(stalled, door),
      stall(stalled, door, door.body.length),
    ]),
    stall(restoring, { ...RESTORE, body: backup.slice(0, -200) }),
    ...DOORS.map((door) => trickle(door)),
    trickle(large, true),
  ]);
  expect(await stalled.changes()).toEqual([]);
  expect(await restoring.changes()).toEqual([]);
  expect(await steady.changes()).toHaveLength(DOORS.length + 1);
});

test("a sender who vanishes leaves nothing, though what came would have been valid", async () => {
  const workspace = await serving();
  const w = await workspace("a");
  for (const door of DOORS) {
    for (const length of [undefined, door.body.length + 1, 100_000]) {
      for (const leave of ["end", "resetAndDestroy"]) {
        const request = await w.begin(door, length);
        await request.write(door.body);
        await w.changes();
        request.socket[leave]();
      }
    }
  }

  const backup = await exportFrom(await workspace("b"));
  const restoring = await workspace("c");
  const job = async () => (await (await restoring.ask("/v1/import")).json()).job;
  const request = await restoring.begin(RESTORE);
  await request.write(backup.slice(0, -200));
  await until(async () => (await job())?.done > 0);
  request.socket.resetAndDestroy();
  await until(async () => !(await job()));

  expect(await restoring.changes()).toEqual([]);
  expect(await w.changes()).toEqual([]);
  expect((await restoring.ask("/v1/import", backup)).status).toBe(200);
});
