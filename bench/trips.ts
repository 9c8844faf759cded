import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client2025 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport2025 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CSRF_HEADER } from "../src/model/web.ts";
import { median, printTable } from "./report.ts";
import type { Docket } from "./servers.ts";

const MOST_TRIPS = 3;

/** Goes from nothing to a first tool result, and returns a way to hang up. */
type Visit = () => Promise<() => Promise<void>>;

/** An official client connects, lists the tools and calls one. */
function mcpVisit(origin: string, token: string, era: "2025" | "2026"): Visit {
  const identity = { name: "bench", version: "1" };
  const url = new URL("/mcp", origin);
  const options = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
  const connect = async () => {
    if (era === "2025") {
      const client = new Client2025(identity);
      await client.connect(new Transport2025(url, options));
      return client;
    }
    const client = new Client(identity, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    await client.connect(new StreamableHTTPClientTransport(url, options));
    return client;
  };
  return async () => {
    const client = await connect();
    await client.listTools();
    const result = await client.callTool({ name: "list_tasks", arguments: {} });
    if (result.isError) throw new Error(`list_tasks failed: ${JSON.stringify(result)}`);
    return () => client.close();
  };
}

/** A member who has signed in opens the console: it asks who they are, and then calls a tool. */
async function consoleVisit({ origin, docket }: Docket): Promise<Visit> {
  const cookies = new Map<string, string>();
  const send = async (method: string, path: string, body?: object) => {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const headers = { cookie, [CSRF_HEADER]: "1", "content-type": "application/json" };
    const response = await fetch(origin + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path} failed: ${text}`);
    for (const line of response.headers.getSetCookie()) {
      const [, name = "", value = ""] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      cookies.set(name, value);
    }
  };
  const invited = { name: "Member", scope: "read" };
  const { url } = await docket.request<{ url: string }>("POST", "/v1/invitations", invited);
  await send("GET", "/v1/session");
  await send("POST", "/v1/session", { secret: url });
  return async () => {
    await send("GET", "/v1/session");
    await send("POST", "/v1/tools/list_tasks", {});
    return async () => {};
  };
}

/** Counts the trips to objects and KV that a caller waits for, up to its first result. It fails if there are too many. */
export async function countTrips(server: Docket, rounds: number): Promise<void> {
  const { origin } = server;
  const [oauth, jwt] = await server.otherCredentials();
  const tokens = {
    Key: server.token,
    "OAuth token": oauth?.token,
    JWT: jwt?.token,
    "A vendor's `authenticate`": `vendor:${server.id}`,
  };
  const visits = new Map<string, Visit>();
  for (const [name, token = ""] of Object.entries(tokens))
    for (const era of ["2025", "2026"] as const)
      visits.set(`${name}, ${era}`, mcpVisit(origin, token, era));
  visits.set("Console session", await consoleVisit(server));

  const takeTrips = async (): Promise<{ inTurn: number; global: number }> =>
    JSON.parse(await (await fetch(`${origin}/trips`)).text());
  const rows = [];
  for (const [name, visit] of visits) {
    const times = [];
    const most = { inTurn: 0, global: 0 };
    for (let round = 0; round < rounds; round++) {
      await takeTrips();
      const start = performance.now();
      const hangUp = await visit();
      times.push(performance.now() - start);
      const trips = await takeTrips();
      await hangUp();
      most.inTurn = Math.max(most.inTurn, trips.inTurn);
      most.global = Math.max(most.global, trips.global);
    }
    if (most.inTurn > MOST_TRIPS || most.global > 0) process.exitCode = 1;
    rows.push([name, `${most.inTurn}`, `${most.global}`, median(times).toFixed(0)]);
  }
  printTable(
    "From connecting to a first result, with nothing cached and 50 ms added to each trip",
    ["Credential", "Trips in turn", "To a global object", "ms"],
    rows,
  );
}
