import { execFileSync } from "node:child_process";
import { once } from "node:events";
import type { Profiler } from "node:inspector";
import { setTimeout as sleep } from "node:timers/promises";
import type { Server } from "./servers.ts";

/** A sample cannot be taken inside a parser's loop. With this, the runtime dies if one overflows. */
export const HEAP_LIMIT = "--max-old-space-size=112 --max-semi-space-size=4";

/** Reads the Worker's memory and time through V8's inspector. Its objects share that isolate here. */
export async function inspect({ inspector, origin }: Server) {
  const socket = new WebSocket(new URL("/core:user:docket", inspector));
  await once(socket, "open");
  const waiting = new Map<number, (result: never) => void>();
  socket.onmessage = ({ data }) => {
    const { id, result } = JSON.parse(data);
    waiting.get(id)?.(result as never);
  };
  let lastId = 0;
  const ask = <Result>(method: string) =>
    new Promise<Result>((resolve) => {
      waiting.set(++lastId, resolve);
      socket.send(JSON.stringify({ id: lastId, method }));
    });

  async function used(): Promise<number> {
    const { usedSize = 0, backingStorageSize = 0 } =
      await ask<Record<string, number>>("Runtime.getHeapUsage");
    return (usedSize + backingStorageSize) / 1e6;
  }

  /** Megabytes of objects and buffers that a collection leaves. */
  async function live(): Promise<number> {
    // A busy server makes new garbage at once, so readings are taken all along, and the lowest counts.
    const readings: Promise<number>[] = [];
    const timer = setInterval(() => readings.push(used()), 20);
    let collected = false;
    ask("HeapProfiler.collectGarbage").then(() => {
      collected = true;
    });
    // The runtime gets round to it only while it has a request to serve.
    const ping = async () => (await fetch(`${origin}/health`)).text();
    try {
      // After a long call, it may close a connection as idle just when that is used.
      while (!collected) await ping().catch(ping);
    } finally {
      clearInterval(timer);
    }
    return Math.min(...(await Promise.all([...readings, used()])));
  }

  async function peakDuring(work: () => Promise<unknown>, pauseMs = 10): Promise<number> {
    let peak = 0;
    let running = true;
    const working = work().finally(() => {
      running = false;
    });
    working.catch(() => {});
    for (; running; await sleep(pauseMs)) peak = Math.max(peak, await live());
    await working;
    return peak;
  }

  async function profileOf(work: () => Promise<unknown>): Promise<Profiler.Profile> {
    await ask("Profiler.enable");
    await ask("Profiler.start");
    await work();
    return (await ask<Profiler.StopReturnType>("Profiler.stop")).profile;
  }
  return { live, peakDuring, profileOf, close: () => socket.close() };
}

/** Of the whole workerd process, with its SQLite caches and the local stand-ins for KV. */
export function residentMegabytes({ pid }: Server): number {
  return (Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`])) * 1024) / 1e6;
}
