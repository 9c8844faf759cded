import type { z } from "zod";
import type { TOOLS } from "../tools/catalogue.ts";
import { DocketError, type ErrorCode } from "./errors.ts";
import { Pacer } from "./pacer.ts";
import { type RetryOptions, sleep, withRetries } from "./retry.ts";

type Declared<Name> = Extract<(typeof TOOLS)[number], { name: Name }>;
export type ToolName = (typeof TOOLS)[number]["name"];
export type ToolArguments<Name extends ToolName> = z.input<Declared<Name>["input"]>;
export type ToolResult<Name extends ToolName> = z.output<Declared<Name>["output"]>;

export interface ClientOptions extends Omit<RetryOptions, "signal"> {
  /** The server's origin. */
  url: string;
  /** A key, an OAuth token or a JWT, or a function that gives a current one. */
  key: string | (() => string | Promise<string>);
  /** The time allowed for each attempt to connect and begin to be answered. Default 10 s. */
  connectTimeoutMs?: number | undefined;
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** Give your own to make a write safe to repeat across restarts of your program too. */
  idempotencyKey?: string | undefined;
}

type Paged = "list_tasks" | "list_documents" | "list_changes" | "read_doc_contents" | "get_task";

/** For an answer that is not Docket's own, such as a proxy's. */
const CODE_OF_STATUS: Record<number, ErrorCode> = {
  401: "unauthorized",
  403: "forbidden",
  404: "not_found",
  429: "rate_limited",
};

export class DocketClient {
  readonly origin: string;
  readonly #options: ClientOptions;
  readonly #pacer = new Pacer();

  constructor(options: ClientOptions) {
    this.origin = options.url.replace(/(\/mcp)?\/*$/, "");
    this.#options = options;
  }

  call<Name extends ToolName>(
    name: Name,
    args: ToolArguments<Name>,
    options?: CallOptions,
  ): Promise<ToolResult<Name>> {
    return this.request("POST", `/v1/tools/${name}`, args, options);
  }

  /** Any JSON route. Every attempt at a POST has the same idempotency key, so none repeats a write. */
  async request<Result>(
    method: string,
    path: string,
    body?: object,
    options: CallOptions = {},
  ): Promise<Result> {
    const {
      key,
      connectTimeoutMs = 10_000,
      totalTimeoutMs = 60_000,
      fetch: send = fetch,
    } = this.#options;
    const token = (typeof key === "string" ? key : await key()).trim();
    // fetch would refuse this too, with a message that repeats the credential.
    if (/[^\x20-\x7e]/.test(token))
      throw new DocketError(
        "unauthorized",
        "The credential holds characters that none can. Copy it again.",
      );
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      ...(method === "POST" && { "idempotency-key": options.idempotencyKey ?? randomKey() }),
    };
    const init = { method, headers, body: JSON.stringify(body) };
    const waitMs = 1000 * (Number(body && Reflect.get(body, "wait_seconds")) || 0);

    const attempt = async (signal: AbortSignal) => {
      const report = await this.#pacer.turn(signal);
      const silent = new AbortController();
      const giveUp = () =>
        silent.abort(
          new DocketError("timeout", `No answer within ${connectTimeoutMs + waitMs} ms.`),
        );
      const timer = setTimeout(giveUp, connectTimeoutMs + waitMs);
      const sending = send(this.origin + path, {
        ...init,
        signal: AbortSignal.any([signal, silent.signal]),
      });
      const response = await sending.finally(() => clearTimeout(timer));
      report(response.status);
      // The body is read here, so that a reply which is cut short is tried again too.
      return { status: response.status, headers: response.headers, text: await response.text() };
    };
    const retry = {
      ...this.#options,
      totalTimeoutMs: totalTimeoutMs + waitMs,
      signal: options.signal,
    };
    const { status, text } = await withRetries(attempt, retry);
    return readAnswer(status, text);
  }

  /** Every page of a tool that has a cursor. */
  async *pages<Name extends Paged>(
    name: Name,
    args: ToolArguments<Name> & object,
    options?: Pick<CallOptions, "signal">,
  ) {
    for (let next = args; ; ) {
      const page: ToolResult<Name> & { next_cursor?: string; has_more?: boolean } =
        await this.request("POST", `/v1/tools/${name}`, next, options);
      yield page;
      if (!(page.has_more ?? page.next_cursor)) return;
      next = { ...args, cursor: page.next_cursor };
    }
  }

  async *tasks(query: ToolArguments<"list_tasks"> = {}) {
    for await (const page of this.pages("list_tasks", { limit: 200, ...query })) yield* page.tasks;
  }

  async *documents(query: ToolArguments<"list_documents"> = {}) {
    for await (const page of this.pages("list_documents", { limit: 200, ...query }))
      yield* page.documents;
  }

  /** With `followMs`, goes on asking for new changes at that interval, until `signal` aborts. */
  async *changes(
    query: ToolArguments<"list_changes"> = {},
    { followMs, signal }: { followMs?: number; signal?: AbortSignal } = {},
  ) {
    for (let { cursor } = query; ; ) {
      for await (const page of this.pages(
        "list_changes",
        { limit: 200, ...query, cursor },
        { signal },
      )) {
        yield* page.changes;
        cursor = page.next_cursor;
      }
      if (followMs === undefined || query.newest_first) return;
      await sleep(followMs, signal);
    }
  }

  /** The whole text, as of one version. */
  async readDocument(query: ToolArguments<"read_doc_contents">) {
    const whole = { doc_id: query.doc_id, version: 0, content: "" };
    for await (const { doc_id, version, content } of this.pages("read_doc_contents", query)) {
      Object.assign(whole, { doc_id, version, content: whole.content + content });
    }
    return whole;
  }
}

/** Not randomUUID, which a browser withholds from a page on plain HTTP. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** The JSON of a success. Anything else is thrown. */
export function readAnswer<Result>(status: number, text: string): Result {
  const json = parseJson(text);
  if (json && status < 300) return json;
  if (typeof json?.code === "string" && typeof json.detail === "string") {
    throw new DocketError(json.code, json.detail, { status, requestId: json.request_id });
  }
  throw new DocketError(
    CODE_OF_STATUS[status] ?? "unavailable",
    `The answer, HTTP ${status}, is not Docket's. Check the URL.`,
    { status },
  );
}

function parseJson(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
