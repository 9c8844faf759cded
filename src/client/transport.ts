import { CSRF_HEADER } from "../model/web.ts";
import { DocketError, type ErrorCode } from "./errors.ts";
import { Pacer } from "./pacer.ts";
import { type RetryOptions, withRetries } from "./retry.ts";

export interface ClientOptions extends Omit<RetryOptions, "signal"> {
  /** The server's origin, with its base path if it has one. */
  url: string;
  /** A key, an OAuth token or a JWT, or a function that gives a current one. The console has a cookie instead. */
  key?: string | (() => string | Promise<string>);
  /** The time allowed for each attempt to connect and begin to be answered. Default 10 s. */
  connectTimeoutMs?: number | undefined;
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** Give your own to make a write safe to repeat across restarts of your program too. */
  idempotencyKey?: string | undefined;
}

interface Sent extends CallOptions {
  method: string;
  path: string;
  body?: string | Blob | undefined;
  /** How much longer than usual the server may take to answer. */
  workMs?: number;
}

/** For an answer that is not Docket's own, such as a proxy's. */
const CODE_OF_STATUS: Record<number, ErrorCode> = {
  401: "unauthorized",
  403: "forbidden",
  404: "not_found",
  429: "rate_limited",
};

/** Sends requests with the credential, at the server's pace, and again where that may help. */
export class Transport {
  readonly #origin: string;
  readonly #options: ClientOptions;
  readonly #pacer = new Pacer();

  constructor(origin: string, options: ClientOptions) {
    [this.#origin, this.#options] = [origin, options];
  }

  /** The body is read within the attempt, so that a reply which is cut short is tried again too. */
  async json<Result>(sent: Sent): Promise<Result> {
    const { status, body } = await this.#send(sent, (response) => response.text());
    return readAnswer(status, body);
  }

  /** A success whose body is still to be read. */
  async stream(sent: Sent): Promise<Response> {
    const { status, body } = await this.#send(sent, async (response) =>
      response.ok ? response : response.text(),
    );
    return typeof body === "string" ? readAnswer(status, body) : body;
  }

  async #send<Body>(sent: Sent, read: (response: Response) => Promise<Body>) {
    const { method, path, body, workMs = 0 } = sent;
    const {
      connectTimeoutMs = 10_000,
      totalTimeoutMs = 60_000,
      fetch: send = fetch,
    } = this.#options;
    const headers = {
      ...(await this.#credential()),
      "content-type": typeof body === "object" ? "application/octet-stream" : "application/json",
      ...(method === "POST" && { "idempotency-key": sent.idempotencyKey ?? randomKey() }),
    };

    const attempt = async (stop: AbortSignal) => {
      const report = await this.#pacer.turn(stop);
      const silent = new AbortController();
      const timeoutMs = connectTimeoutMs + workMs;
      const giveUp = () =>
        silent.abort(new DocketError("timeout", `No answer within ${timeoutMs} ms.`));
      const timer = setTimeout(giveUp, timeoutMs);
      const signal = AbortSignal.any([stop, silent.signal]);
      const sending = send(this.#origin + path, { method, headers, body, signal });
      const response = await sending.finally(() => clearTimeout(timer));
      report(response.status);
      return { status: response.status, headers: response.headers, body: await read(response) };
    };
    const retry = { totalTimeoutMs: totalTimeoutMs + workMs, signal: sent.signal };
    return withRetries(attempt, { ...this.#options, ...retry });
  }

  async #credential(): Promise<Record<string, string>> {
    const { key } = this.#options;
    if (key === undefined) return { [CSRF_HEADER]: "1" };
    const token = (typeof key === "string" ? key : await key()).trim();
    // fetch would refuse this too, with a message that repeats the credential.
    if (!/[^\x20-\x7e]/.test(token)) return { authorization: `Bearer ${token}` };
    const message = "The credential holds characters that none can. Copy it again.";
    throw new DocketError("unauthorized", message);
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
    throw new DocketError(json.code, json.detail, {
      status,
      requestId: json.request_id,
      details: json.details,
    });
  }
  throw new DocketError(
    CODE_OF_STATUS[status] ?? "unavailable",
    `The answer, HTTP ${status}, is not Docket's. Check the URL, with its base path if it has one.`,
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
