import { SECOND } from "../model/limits.ts";
import type { News } from "../model/live.ts";
import type { Result } from "../tools/tool.ts";
import type { CallerContext, Connection } from "./context.ts";
import { toFailure } from "./failure.ts";
import { listen } from "./listen.ts";

/** How long a wait goes unanswered, and then how often its connection is tried. */
const PROBE_MS = SECOND / 2;
/** The Worker's clock may be a little ahead of the workspace's. */
const LEAST_PAUSE_MS = 20;
const SPACE = new TextEncoder().encode(" ");

interface WaitingCall {
  args: Result;
  first: Result;
  again(): Promise<Result>;
  isIdle(result: Result): boolean;
}

/** Repeats a call each time that the workspace offers it a task, until it has one or its time is up. */
export async function waitForWork(
  c: CallerContext,
  { args, first, again, isIdle }: WaitingCall,
): Promise<Result> {
  const deadline = Date.now() + Number(args.wait_seconds) * SECOND;
  const { connection } = c;
  const gone = connection?.gone ?? c.req.raw.signal;
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  const wait = {
    with_label: text(args.with_label),
    under: text(args.under),
    agent: text(args.agent),
    review: args.review === true,
    request: connection?.request,
  };
  const feed = await listen(c, { hears: "work", wait });

  let wake = Promise.withResolvers<void>();
  let isOver = false;
  let isCancelled = false;
  let reportTimer: number | null = null;
  const end = () => {
    isOver = true;
    wake.resolve();
  };
  const onNews = ({ work, reportAt, cancelled }: News) => {
    if (work) wake.resolve();
    if (reportAt) {
      clearTimeout(reportTimer);
      const pause = Math.max(reportAt - Date.now(), LEAST_PAUSE_MS);
      // A start may be further off than a timer can count.
      if (reportAt <= deadline) reportTimer = setTimeout(feed.report, pause);
    }
    if (cancelled) {
      isCancelled = true;
      feed.close();
    }
  };
  feed.open(onNews, end);
  gone.addEventListener("abort", feed.close);
  const deadlineTimer = setTimeout(end, deadline - Date.now());
  if (connection) connection.isWaiting = true;

  let result = first;
  try {
    // A task claimed for a caller who has gone would be stranded until its lease ran out.
    while (!gone.aborted && !isCancelled) {
      // Armed before the call, so that an offer which arrives during it is not missed.
      wake = Promise.withResolvers();
      result = await again();
      if (!isIdle(result) || isOver) break;
      feed.report();
      await wake.promise;
    }
    return result;
  } catch (error) {
    if (!connection?.isAnswering) throw error;
    // It is too late for a status. The caller's next call will be refused in the usual way.
    const { code, message } = toFailure(c, error);
    return { ...result, notice: `The wait ended early. ${code}: ${message}` };
  } finally {
    clearTimeout(deadlineTimer);
    clearTimeout(reportTimer);
    feed.close();
  }
}

/**
 * Answers a call that may wait for work. That a caller has closed its connection shows only when
 * something is written to it, so a call that waits is answered with spaces, which JSON allows, until
 * its result is there.
 */
export async function answerWatchingCaller(
  c: CallerContext,
  request: string | undefined,
  answer: () => Promise<Response>,
): Promise<Response> {
  const left = new AbortController();
  const connection: Connection = {
    request,
    gone: AbortSignal.any([left.signal, c.req.raw.signal]),
  };
  c.connection = connection;
  const answering = answer();

  const hasWaited = Promise.withResolvers<undefined>();
  let probe = () => {
    if (connection.isWaiting) hasWaited.resolve(undefined);
  };
  const timer = setInterval(() => probe(), PROBE_MS);
  const finished = answering.finally(() => clearInterval(timer));
  const prompt = await Promise.race([finished, hasWaited.promise]);
  if (prompt) return prompt;

  connection.isAnswering = true;
  const body = new ReadableStream<Uint8Array>({
    start(stream) {
      probe = () => {
        if (!left.signal.aborted) stream.enqueue(SPACE);
      };
      probe();
    },
    async pull(stream) {
      const bytes = await (await finished).bytes();
      if (left.signal.aborted) return;
      stream.enqueue(bytes);
      stream.close();
    },
    cancel: () => left.abort(),
  });
  // A proxy that compresses or buffers would hold the spaces back.
  const headers = {
    "content-type": "application/json",
    "content-encoding": "identity",
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
  };
  return new Response(body, { headers });
}
