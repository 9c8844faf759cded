// The memory of the worst requests, each under a heap cap. A runtime that dies fails the run.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateSync } from "node:zlib";
import { DocketClient, DocketError } from "../src/client/index.ts";
import { LIMITS } from "../src/model/limits.ts";
import { docxOf, pdfOf, pdfWithContent, pptxOf, xlsxOf } from "../test/support/files.ts";
import { largestPlan } from "../test/support/largest-plan.ts";
import { csvOf, taskAt } from "./backlog.ts";
import { HEAP_LIMIT, inspect } from "./inspector.ts";
import { printTable } from "./report.ts";
import type { Bench } from "./servers.ts";

type Work = () => Promise<unknown>;

/** A server whose heap is capped, with the parsers loaded, and a table of what is measured on it. */
async function cappedServer(bench: Bench) {
  // Making the inputs takes long enough for a server to close an idle connection unnoticed.
  await sleep(100);
  process.env.MINIFLARE_WORKERD_V8_FLAGS = HEAP_LIMIT;
  const server = await bench.docket({ inspect: true });
  delete process.env.MINIFLARE_WORKERD_V8_FLAGS;
  const heap = await inspect(server);
  const rows = [["At rest", (await heap.live()).toFixed(0), "", ""]];
  await server.docket.upload("first.txt", new Blob(["Loads the parsers"]));

  async function measure(what: string, work: Work, pauseMs?: number): Promise<void> {
    let outcome = "done";
    const noteRefusal = (error: unknown) => {
      if (!(error instanceof DocketError) || !error.status || error.status >= 500) throw error;
      outcome = `refused with ${error.status}`;
    };
    const peak = await heap
      .peakDuring(() => work().catch(noteRefusal), pauseMs)
      .catch((cause) => {
        print("Until the failure");
        throw new Error(`${what} failed`, { cause });
      });
    rows.push([what, peak.toFixed(0), (await heap.live()).toFixed(0), outcome]);
  }
  function print(title: string): void {
    heap.close();
    const header = ["Work", "Peak live MB", "Afterwards", "Outcome"];
    printTable(title, header, rows);
  }
  return { server, measure, print };
}

/** Collecting garbage for each sample slows the server a lot. */
const PATIENT = { attempts: 10, connectTimeoutMs: 120_000, totalTimeoutMs: 600_000 };

const blobOf = (bytes: Uint8Array) => new Blob([new Uint8Array(bytes)]);
const times = <Value>(count: number, make: (n: number) => Value) =>
  Array.from({ length: count }, (_, n) => make(n));

function withImage(pdf: Uint8Array, image: Uint8Array): Uint8Array {
  const end = Buffer.from(pdf).lastIndexOf("startxref");
  const start = `\n99999 0 obj << /Subtype /Image /Length ${image.length} >>\nstream\n`;
  const object = [Buffer.from(start), image, Buffer.from("\nendstream endobj\n")];
  return Buffer.concat([pdf, ...object, pdf.subarray(end)]);
}

/** Files at their limits: the most text or cells that are allowed, and noise up to 20 MiB. */
function largestFiles(): Record<string, Uint8Array> {
  const sentence = (n: number) => taskAt(n, 8).description;
  const lines = (count: number) => Array.from({ length: count }, (_, n) => sentence(n));
  const image = { "word/media/image1.png": randomBytes(LIMITS.fileBytes - 2e6) };
  const script = `<script>${"x".repeat(LIMITS.fileBytes - 5e6)}</script>`;
  return {
    "Word file": docxOf(lines(25_000), image),
    presentation: pptxOf(Array(2000).fill(lines(30)), image),
    workbook: xlsxOf({ Sheet: lines(30_000).map((text, n) => [text, n, n * 2, n * 3, n * 4]) }),
    PDF: withImage(pdfOf(lines(LIMITS.pdfPages)), randomBytes(LIMITS.fileBytes - 1e6)),
    "web page": Buffer.from(`<html>${script}<p>${lines(65_000).join("<p>")}`),
  };
}

export async function measureFiles(bench: Bench): Promise<void> {
  const files = largestFiles();
  const backlog = csvOf(LIMITS.importTasks, 68);
  const { server, measure, print } = await cappedServer(bench);
  const { docket } = await server.newWorkspace();
  const copy = await server.newWorkspace();

  for (const [kind, bytes] of Object.entries(files))
    await measure(`Upload a ${kind}`, () => docket.upload(kind, blobOf(bytes)), 50);
  await measure("Import 100,000 tasks in 48.7 MiB", () => docket.import(backlog), 100);
  let archive = new Blob([]);
  const exportAll = async () => {
    archive = await (await docket.export()).blob();
  };
  await measure("Export all that", exportAll, 100);
  await measure("Restore it", () => copy.docket.import(archive), 100);
  print("Files at their limits");
}

/** The content of one page, of which pdf.js would hold many times the size. */
function worstPdfContents(): Record<string, string> {
  const text = (shown: string) => `BT /F1 10 Tf 40 800 Td (${shown}) Tj ET\n`;
  const filled = (unit: string, bytes: number) => unit.repeat(Math.floor(bytes / unit.length));
  const path = (bytes: number) => `${text("A map")}0 0 m\n${filled("1 9 l\n", bytes)}S`;
  return {
    "one path of 15 MB": path(15e6),
    "the longest path that is read": path(LIMITS.pdfDrawingBytes - 100),
    "850,000 lines": text("A plan") + "10 10 m 90 10 l S\n".repeat(850_000),
    "one string of 15 MB": text("a".repeat(15e6)),
    "the longest string that is read": text("a".repeat(LIMITS.pdfOperandBytes - 100)),
  };
}

export async function measureRequests(bench: Bench): Promise<void> {
  const { server, measure, print } = await cappedServer(bench);
  const { docket, origin, token } = server;
  const revoked = await docket.request<{ id: string; key: string }>("POST", "/v1/keys", {
    name: "revoked",
    scope: "write",
  });
  await docket.request("DELETE", `/v1/keys/${revoked.id}`);
  const post = (key: string, path: string, body: string) => async () => {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const response = await fetch(origin + path, { method: "POST", headers, body });
    const answer = await response.text();
    if (!response.ok) throw new DocketError("invalid_argument", answer, response);
  };
  const listOf = (item: string, count: number) => `[${`${item},`.repeat(count - 1)}${item}]`;
  const empties = listOf("{}", 2_760_000);
  const most = LIMITS.jsonValues - 10;
  const tool = (name: string, body: string) => post(token, `/v1/tools/${name}`, body);
  const task = (fields: string) => tool("create_task", `{"title":"x",${fields}}`);
  const importing = (file: string) => () => docket.import(new Blob([file]));
  const cases: Record<string, Work> = {
    "7.9 MiB of {}, with a revoked key": post(revoked.key, "/mcp", empties),
    "7.9 MiB of {}, to sign in": post("", "/v1/session", empties),
    "7.9 MiB of {}": post(token, "/mcp", empties),
    "7.9 MiB of {} in a string": tool("create_tasks", `{"tasks":"${empties}"}`),
    "The most {} as tasks": tool("create_tasks", `{"tasks":${listOf("{}", most / 2)}}`),
    "The most numbers as a batch": post(token, "/mcp", listOf("1", most)),
    "The most blank labels": task(`"labels":${listOf('" "', most)}`),
    "The most bad links": task(`"links":${listOf('"a:b c"', most)}`),
    "The most unknown arguments": task(times(most, (n) => `"${`${n}`.padEnd(36, "k")}":1`).join()),
    "The largest plan": tool("create_tasks", JSON.stringify({ tasks: largestPlan() })),
    "Import a line of 4 MB of {}": importing(`{"title":"x","a":${listOf("{}", 1_300_000)}}`),
    "Import a cell of 4 MB of {}": importing(`title,labels\nx,"${listOf("{}", 1_300_000)}"`),
  };
  for (const [what, work] of Object.entries(cases)) await measure(what, work);
  for (const [what, content] of Object.entries(worstPdfContents())) {
    const file = blobOf(pdfWithContent(deflateSync(content), "/Filter /FlateDecode"));
    await measure(`A PDF page with ${what}`, () => docket.upload(what, file));
  }
  print("Hostile requests");
}

/** Each is repeated to fill a document. The second of a pair makes a text that is unlike the first. */
const WORST_TEXTS: Record<string, [string, string]> = {
  "one-digit lines": ["1\n", "2\n"],
  "empty lines": ["\n", "\r\n"],
  headings: ["# a\n", "# b\n"],
  "one line": ["word ", "text "],
  "CJK and emoji": ["漢字😀\n", "仮名🙂\n"],
};

/** About 4 MB, or as much as a request holds. Its one wide character doubles the size of the string. */
function documentOf(unit: string): string {
  const count = Math.floor((LIMITS.documentBytes - 120_000) / Buffer.byteLength(unit));
  const body = unit.repeat(count - LIMITS.replacements / Buffer.byteLength(unit));
  return `# Top →\n${"@".repeat(LIMITS.replacements)}\n${body}`;
}

/** A sample cannot be taken inside a call, so here it is the cap that shows the bound. */
export async function measureDocuments(bench: Bench): Promise<void> {
  const { server, measure, print } = await cappedServer(bench);
  for (const [kind, [unit, otherUnit]] of Object.entries(WORST_TEXTS)) {
    const { origin: url, token: key } = await server.newWorkspace();
    const docket = new DocketClient({ url, key, ...PATIENT });
    const doc_id = "a.md";
    const content = documentOf(unit);
    await measure(
      `4 MB of ${kind}`,
      async () => {
        await docket.call("write_document", { doc_id, content: "" });
        await docket.call("write_document", { doc_id, content, mode: "append" });
        await docket.call("write_document", { doc_id: "b.md", content });
        await docket.call("create_task", { title: "Linked", docs: [doc_id, `${doc_id}#Top →`] });
        await docket.call("claim_task", {});
        await docket.call("read_doc_contents", { doc_id, outline: true });
        await docket.call("read_doc_contents", { doc_id, section: "Top →" });
        const edit = { doc_id, old_str: "@", new_str: "&&", replace_all: true };
        const { version } = await docket.call("edit_document", edit);
        const other = { doc_id, content: documentOf(otherUnit), expected_version: version };
        await docket.call("write_document", { ...other, mode: "replace" });
        const { changes } = await docket.call("list_changes", { limit: 1, newest_first: true });
        await docket.call("read_doc_contents", { doc_id, version: 2, outline: true });
        await docket.call("undo", { change_ids: changes.map(({ id }) => id) });
        await docket.call("restore", { id: doc_id, version: 2 });
        const copy = await server.newWorkspace();
        await copy.docket.import(await (await docket.export()).blob());
      },
      200,
    );
  }
  print("Append, create, claim, read, edit, replace, undo, restore, export and import");
}

/** Reads a body with a pause after each megabyte. */
async function readSlowly(response: Response): Promise<void> {
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes < 1e6) continue;
    bytes = 0;
    await sleep(100);
  }
}

export async function measureCrowds(bench: Bench): Promise<void> {
  const files = largestFiles();
  const content = documentOf("Some words on a line.\n");
  const { server, measure, print } = await cappedServer(bench);
  const clients: DocketClient[] = [];
  for (let n = 0; n < 8; n++) {
    const { origin: url, token: key } = await server.newWorkspace();
    clients.push(new DocketClient({ url, key, ...PATIENT }));
  }
  const atOnce = (
    what: string,
    count: number,
    work: (docket: DocketClient, n: number) => unknown,
  ) => measure(what, () => Promise.all(clients.slice(0, count).map(work)), 50);
  const docket = new DocketClient({ url: server.origin, key: server.token, ...PATIENT });

  await atOnce("Eight writes of 4 MB", 8, (own) =>
    own.call("write_document", { doc_id: "a.md", content }),
  );
  const uploads = Object.values(files);
  await atOnce("Five uploads at their limits", 5, (own, n) =>
    own.upload("file", blobOf(uploads[n] ?? new Uint8Array())),
  );
  for (const doc_id of times(6, (n) => `${n}.md`))
    await docket.call("write_document", { doc_id, content });
  await atOnce("Three slow exports of 25 MB", 3, async () => readSlowly(await docket.export()));
  await measure("Twenty slow downloads of 4 MB of text", () =>
    Promise.all(times(20, async () => readSlowly(await docket.download("0.md")))),
  );
  const archive = await (await docket.export()).blob();
  await atOnce("Three restores of 25 MB", 3, async () =>
    (await server.newWorkspace()).docket.import(archive),
  );
  print("Transfers at once");
}
