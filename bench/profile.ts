import { readFileSync } from "node:fs";
import type { Profiler, Runtime } from "node:inspector";
import { SourceMap } from "node:module";
import { csvOf } from "./backlog.ts";
import { READ, WARM_UP_SECONDS, WRITE } from "./calls.ts";
import { inspect } from "./inspector.ts";
import { load, type Requests, type Timing, toolCall } from "./load.ts";
import { printTable } from "./report.ts";
import type { Docket } from "./servers.ts";

/** By the source file of a function, or V8's name for time outside any. The first match counts. */
const PARTS: [name: string, source: RegExp][] = [
  ["Outside JavaScript: HTTP, RPC, commits, waiting", /^\((program|idle)\)/],
  ["Garbage collection", /^\(garbage/],
  ["The MCP SDK and its handler", /node_modules\/(@modelcontextprotocol|agents)\//],
  ["Calling the object", /src\/edge\/(rpc|call)\.ts/],
  ["SQL statements", /src\/store\/sql\.ts/],
  ["The log line", /src\/model\/log\.ts/],
  ["The object: access, limits, the tool", /src\/(objects|store|tools)\//],
  ["The Worker: routing, credential, body", /src\/edge\/|node_modules\/hono\//],
];
const ELSEWHERE = "Elsewhere";

const sources = () => new SourceMap(JSON.parse(readFileSync("dist/worker/index.js.map", "utf8")));

/** A sample goes to the innermost function on its stack that belongs to a part. */
function sharesOf({ nodes }: Profiler.Profile, map: SourceMap): Map<string, number> {
  const sourceOf = ({ url, functionName, lineNumber, columnNumber }: Runtime.CallFrame) => {
    const entry = url.endsWith("index.js") ? map.findEntry(lineNumber, columnNumber) : {};
    return "originalSource" in entry ? String(entry.originalSource) : functionName;
  };
  const total = nodes.reduce((sum, { hitCount = 0 }) => sum + hitCount, 0);
  const inherited = new Map<number, string>();
  const shares = new Map<string, number>();
  // V8 lists a caller before what it calls.
  for (const { id, callFrame, children = [], hitCount = 0 } of nodes) {
    const source = sourceOf(callFrame);
    const part =
      PARTS.find(([, pattern]) => pattern.test(source))?.[0] ?? inherited.get(id) ?? ELSEWHERE;
    for (const child of children) inherited.set(child, part);
    shares.set(part, (shares.get(part) ?? 0) + hitCount / total);
  }
  return shares;
}

/** Samples the Worker and its object, which share an isolate here, under each saturating load. */
export async function profileCalls(server: Docket, { rounds, seconds }: Timing): Promise<void> {
  await server.docket.import(csvOf(1000));
  const loads: Record<string, Requests> = {
    "Read, 2025": () => toolCall(server, "2025", ...READ()),
    "Read, 2026": () => toolCall(server, "2026", ...READ()),
    "List page": () => toolCall(server, "2025", "list_tasks", {}),
    Write: () => toolCall(server, "2025", ...WRITE()),
  };
  const inspector = await inspect(server);
  const map = sources();
  const columns: Map<string, number>[] = [];
  for (const requests of Object.values(loads)) {
    await load(server, requests, "", WARM_UP_SECONDS);
    const profile = await inspector.profileOf(() => load(server, requests, "", rounds * seconds));
    columns.push(sharesOf(profile, map));
  }
  inspector.close();
  printTable(
    "Where the time of a saturated server goes",
    ["Part", ...Object.keys(loads)],
    [...PARTS.map(([name]) => name), ELSEWHERE].map((part) => [
      part,
      ...columns.map((shares) => `${(100 * (shares.get(part) ?? 0)).toFixed(0)}%`),
    ]),
  );
}
