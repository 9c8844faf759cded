import { setTimeout as sleep } from "node:timers/promises";
import { Pool } from "undici";

export type Era = "2025" | "2026";

export interface Target {
  origin: string;
  token?: string;
}

export interface Sample {
  perSecond: number;
  p50: number;
  p99: number;
}

export interface Timing {
  rounds: number;
  seconds: number;
}

export const CONNECTIONS = 16;

/** A request as the official client of that era sends it. */
export function rpc(target: Target, era: Era, method: string, params: Record<string, unknown>) {
  const modern = era === "2026";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return {
    path: "/mcp",
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": modern ? "2026-07-28" : "2025-11-25",
      ...(modern && { "mcp-method": method }),
      ...(modern && typeof params.name === "string" && { "mcp-name": params.name }),
      ...(target.token && { authorization: `Bearer ${target.token}` }),
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method,
      params: { ...params, ...(modern && { _meta }) },
    }),
  };
}

export function toolCall(target: Target, era: Era, name: string, args: object) {
  return rpc(target, era, "tools/call", { name, arguments: args });
}

export function quantile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * fraction)] ?? Number.NaN;
}

export type Requests = (index: number) => ReturnType<typeof toolCall>;

/** A reply that is an error, or lacks `expected`, ends the benchmark. */
export async function send(pool: Pool, request: ReturnType<Requests>, expected = "") {
  const { statusCode, body } = await pool.request(request);
  const text = await body.text();
  if (statusCode === 200 && text.includes(expected) && !text.includes('"isError"')) return text;
  throw new Error(`Bad reply: ${text}`);
}

/** Keeps every connection busy while there is `more` to do. Returns the time of each call. */
async function saturate(
  target: Target,
  requests: Requests,
  expected: string,
  connections: number,
  more: (sent: number) => boolean,
): Promise<number[]> {
  const pool = new Pool(target.origin, { connections });
  const times: number[] = [];
  let sent = 0;
  const keepBusy = async () => {
    while (more(sent)) {
      const request = requests(sent++);
      const start = performance.now();
      await send(pool, request, expected);
      times.push(performance.now() - start);
    }
  };
  try {
    await Promise.all(Array.from({ length: connections }, keepBusy));
    return times;
  } finally {
    await pool.destroy();
  }
}

export function repeat(target: Target, requests: Requests, count: number, connections = 1) {
  return saturate(target, requests, "", connections, (sent) => sent < count);
}

export async function load(
  target: Target,
  requests: Requests,
  expected: string,
  seconds: number,
): Promise<Sample> {
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  const times = await saturate(target, requests, expected, CONNECTIONS, () => elapsed() < seconds);
  return {
    perSecond: times.length / elapsed(),
    p50: quantile(times, 0.5),
    p99: quantile(times, 0.99),
  };
}

/** Sends on a schedule, however slow the answers are, and times each call from when it was due. */
export async function paced(
  target: Target,
  requests: Requests,
  perSecond: number,
  seconds: number,
) {
  const pool = new Pool(target.origin, { connections: 4 * CONNECTIONS });
  const times: number[] = [];
  const failures: unknown[] = [];
  const start = performance.now();
  for (let index = 0; index < perSecond * seconds && failures.length === 0; index++) {
    const due = start + (index * 1000) / perSecond;
    const early = due - performance.now();
    if (early > 0) await sleep(early);
    send(pool, requests(index)).then(
      () => times.push(performance.now() - due),
      (failure) => failures.push(failure),
    );
  }
  await pool.close();
  if (failures.length > 0) throw failures[0];
  return times;
}
