import type { z } from "zod";
import type { DownloadOptions, KeptFile, UploadOptions, UploadResult } from "../model/file.ts";
import type { ImportOptions, ImportResult, JobView } from "../model/import.ts";
import { filePath } from "../model/web.ts";
import type { TOOLS } from "../tools/catalogue.ts";
import { sleep } from "./retry.ts";
import { type CallOptions, type ClientOptions, Transport } from "./transport.ts";

type Declared<Name> = Extract<(typeof TOOLS)[number], { name: Name }>;
export type ToolName = (typeof TOOLS)[number]["name"];
export type ToolArguments<Name extends ToolName> = z.input<Declared<Name>["input"]>;
export type ToolResult<Name extends ToolName> = z.output<Declared<Name>["output"]>;

type Abortable = Pick<CallOptions, "signal">;
type Paged = "list_tasks" | "list_documents" | "list_changes" | "read_doc_contents" | "get_task";

interface ExportOptions {
  format?: "jsonl" | "csv" | undefined;
  workspace?: string | undefined;
}

interface WholeDocument {
  doc_id: string;
  version: number;
  content: string;
  file?: KeptFile;
}

/** How long a file may take to be sent and stored. */
const FILE_MS = 30 * 60_000;

export class DocketClient {
  readonly origin: string;
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.origin = options.url.replace(/(\/mcp)?\/*$/, "");
    this.#transport = new Transport(this.origin, options);
  }

  call<Name extends ToolName>(
    name: Name,
    args: ToolArguments<Name>,
    options?: CallOptions,
  ): Promise<ToolResult<Name>> {
    return this.request("POST", `/v1/tools/${name}`, args, options);
  }

  /**
   * Any route that answers in JSON. Every attempt at a POST has the same idempotency key, so none repeats a
   * write. `workMs` is how much longer than usual the server may take.
   */
  request<Result>(
    method: string,
    path: string,
    body?: object,
    options?: CallOptions & { workMs?: number },
  ) {
    const workMs = 1000 * (Number(body && Reflect.get(body, "wait_seconds")) || 0);
    return this.#transport.json<Result>({
      method,
      path,
      body: body instanceof Blob ? body : JSON.stringify(body),
      workMs,
      ...options,
    });
  }

  /** Stores a PDF, Word, Excel, PowerPoint, HTML or text file, and makes a document of its text. With `keep`, stores any file. */
  upload(docId: string, file: Blob, { signal, ...query }: UploadOptions & Abortable = {}) {
    const path = withQuery(filePath(docId), query);
    return this.#transport.json<UploadResult>({
      method: "PUT",
      path,
      body: file,
      workMs: FILE_MS,
      signal,
    });
  }

  /** The file that a document was made from, or the text of one that has none. */
  download(
    docId: string,
    { signal, ...query }: DownloadOptions & Abortable = {},
  ): Promise<Response> {
    const path = withQuery(filePath(docId), query);
    return this.#transport.stream({ method: "GET", path, signal });
  }

  /**
   * Imports a backlog, or restores an export. An attempt that is cut short is taken up again.
   *
   * @example
   * const { preview } = await docket.import(sheet, { dry_run: true });
   * await docket.import(sheet, { columns: { "Work package": "title" }, priorities: { A: 5 } });
   */
  import(file: Blob, { signal, idempotencyKey, ...query }: ImportOptions & CallOptions = {}) {
    const sent = { method: "POST", path: withQuery("/v1/import", query), body: file };
    return this.#transport.json<ImportResult>({ ...sent, workMs: FILE_MS, signal, idempotencyKey });
  }

  async latestImport(): Promise<JobView | undefined> {
    return (await this.request<{ job?: JobView }>("GET", "/v1/import")).job;
  }

  /** Reading the body fails if the export is cut short. The operator, with ADMIN_TOKEN as the key, names a `workspace`. */
  export({ signal, workspace, ...query }: ExportOptions & Abortable = {}) {
    const base = workspace ? `/admin/v1/workspaces/${encodeURIComponent(workspace)}` : "/v1";
    const path = withQuery(`${base}/export`, query);
    return this.#transport.stream({ method: "GET", path, signal });
  }

  /** Every page of a tool that has a cursor. */
  async *pages<Name extends Paged>(
    name: Name,
    args: ToolArguments<Name> & object,
    options?: Abortable,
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

  /** The whole text, as of one version. `file` is there if that version is a file kept without text. */
  async readDocument(query: ToolArguments<"read_doc_contents">) {
    const whole: WholeDocument = { doc_id: query.doc_id, version: 0, content: "" };
    for await (const { doc_id, version, content, file } of this.pages("read_doc_contents", query)) {
      Object.assign(whole, { doc_id, version, content: whole.content + content });
      if (file) whole.file = file;
    }
    return whole;
  }
}

/** An option that is an object, such as an import's `columns`, is sent as JSON. */
function withQuery(path: string, query: object): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) continue;
    parameters.set(name, typeof value === "object" ? JSON.stringify(value) : value);
  }
  const search = parameters.toString();
  return search ? `${path}?${search}` : path;
}
