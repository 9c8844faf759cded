import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../src/model/limits.ts";
import { docxOf, pdfOf, pptxOf, xlsxOf } from "../test/support/files.ts";
import { csvOf, taskAt } from "./backlog.ts";
import { inspect } from "./inspector.ts";
import { CONNECTIONS, quantile, repeat, toolCall } from "./load.ts";
import { median, printTable, ratios, spread, timeOf } from "./report.ts";
import type { Docket } from "./servers.ts";

const ROUNDS = 3;

export async function compareImports(server: Docket): Promise<void> {
  const waits: number[] = [];
  const importing = async (count: number, watched = false) => {
    const { docket } = await server.newWorkspace();
    const file = csvOf(count);
    let running = true;
    const reading = (async () => {
      for (; watched && running; await sleep(20))
        waits.push(await timeOf(() => docket.call("list_documents", {})));
    })();
    const ms = await timeOf(async () => {
      const { created } = await docket.import(file);
      if (created !== count) throw new Error(`Only ${created} of ${count} were imported`);
    });
    running = false;
    await reading;
    return ms;
  };
  const calling = async (connections: number) => {
    const target = await server.newWorkspace();
    const create = (n: number) => toolCall(target, "2025", "create_task", taskAt(n + 1));
    return timeOf(() => repeat(target, create, 10_000, connections));
  };
  const ways = {
    // One is over too soon to be timed well.
    "10,000 imported": async () => {
      const several = [];
      while (several.length < 5) several.push(await importing(10_000));
      return median(several);
    },
    "100,000 imported": () => importing(100_000),
    "10,000 single calls, one at a time": () => calling(1),
    [`10,000 single calls, ${CONNECTIONS} at a time`]: () => calling(CONNECTIONS),
  };

  await importing(20_000);
  const times = Object.values(ways).map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, way] of Object.values(ways).entries()) times[index]?.push(await way());
  const [first = []] = times;
  printTable(
    `Import, medians of ${ROUNDS} rounds`,
    ["Tasks", "Seconds", "÷ the first (range)"],
    times.map((own, index) => [
      Object.keys(ways)[index] ?? "",
      (median(own) / 1000).toFixed(2),
      index ? spread(ratios(own, first), 1) : "",
    ]),
  );
  await importing(100_000, true);
  const [p50, p99, most] = [0.5, 0.99, 1].map((at) => quantile(waits, at).toFixed(0));
  console.log(
    `\nReads during an import of 100,000: ${waits.length}; p50 ${p50} ms, p99 ${p99} ms, longest ${most} ms`,
  );
}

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

export async function measureHeap(server: Docket): Promise<void> {
  const files = largestFiles();
  const backlog = csvOf(LIMITS.importTasks, 68);
  // Making those takes long enough for the server to close an idle connection unnoticed.
  await sleep(100);
  const heap = await inspect(server);
  const { docket } = await server.newWorkspace();
  const copy = await server.newWorkspace();
  const rows = [["At rest", "", (await heap.live()).toFixed(0)]];
  const measure = async (what: string, work: () => Promise<Blob>) => {
    let size = 0;
    const peak = await heap.peakDuring(async () => ({ size } = await work()));
    rows.push([what, (size / 2 ** 20).toFixed(1), peak.toFixed(0)]);
  };

  for (const [kind, bytes] of Object.entries(files)) {
    const file = new Blob([new Uint8Array(bytes)]);
    await measure(`Upload a ${kind}`, () => docket.upload(kind, file).then(() => file));
  }
  await measure("Import 100,000 tasks", () => docket.import(backlog).then(() => backlog));
  let archive = new Blob([]);
  await measure("Export all that", async () => {
    archive = await (await docket.export()).blob();
    return archive;
  });
  await measure("Restore it", () => copy.docket.import(archive).then(() => archive));
  heap.close();
  printTable("Memory", ["Work", "MiB sent", "Peak live MB"], rows);
}
