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

export const CONNECTIONS = 16;

/** A `tools/call` as the official client of that era sends it. */
export function toolCall(target: Target, era: Era, name: string, args: object) {
  const modern = era === "2026";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "bench", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = { name, arguments: args, ...(modern && { _meta }) };
  return {
    path: "/mcp",
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": modern ? "2026-07-28" : "2025-11-25",
      ...(modern && { "mcp-method": "tools/call", "mcp-name": name }),
      ...(target.token && { authorization: `Bearer ${target.token}` }),
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  };
}

export function quantile(values: number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * fraction)] ?? Number.NaN;
}

/** Keeps every connection busy for a while. A reply that lacks `expected` ends the benchmark. */
export async function load(
  target: Target,
  request: ReturnType<typeof toolCall>,
  expected: string,
  seconds: number,
): Promise<Sample> {
  const pool = new Pool(target.origin, { connections: CONNECTIONS });
  const times: number[] = [];
  const start = performance.now();
  const keepBusy = async () => {
    while (performance.now() - start < seconds * 1000) {
      const sent = performance.now();
      const text = await (await pool.request(request)).body.text();
      if (!text.includes(expected) || text.includes('"isError"'))
        throw new Error(`Bad reply: ${text}`);
      times.push(performance.now() - sent);
    }
  };
  try {
    await Promise.all(Array.from({ length: CONNECTIONS }, keepBusy));
    const perSecond = times.length / ((performance.now() - start) / 1000);
    return { perSecond, p50: quantile(times, 0.5), p99: quantile(times, 0.99) };
  } finally {
    await pool.destroy();
  }
}
