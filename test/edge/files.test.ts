import { runDurableObjectAlarm } from "cloudflare:test";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, LIMITS } from "../../src/model/limits.ts";
import { ids, readWhole } from "../support/clients.ts";
import { bytesOf, docxOf, pdfOf, xlsxOf } from "../support/files.ts";
import { clientFor, filing, refusalOf } from "../support/transfer.ts";
import { admin, travel } from "../support/workspace.ts";

const FILES = {
  "report.pdf": [pdfOf(["Revenue rose", "Costs fell"]), /## Page 2\s+Costs fell/],
  "financials.docx": [docxOf(["Revenue rose"]), /Revenue rose/],
  "budget.xlsx": [xlsxOf({ Plan: [["Item"], ["Revenue rose"]] }), /\| Revenue rose \|/],
  "日本/page #1?.html": [bytesOf("<!doctype html><h1>Revenue rose</h1>"), /^# Revenue rose/],
};

test.each(Object.keys(FILES))(
  "%s can be read, searched and edited, and downloads as it came",
  async (id) => {
    const [w, [file, text]] = [await filing(), FILES[id]];
    expect(await w.upload(id, file)).toMatchObject({ doc_id: id, version: 1, bytes: file.length });
    expect(await readWhole(w, id)).toMatch(text);
    expect(ids((await w.call("search", { query: "revenue" })).results)).toEqual([id]);

    const edit = await w.call("edit_document", { doc_id: id, old_str: "rose", new_str: "soared" });
    expect(edit.notice).toMatch(/Only the text/);
    const response = await w.docket.download(id);
    expect(response.headers.get("content-disposition")).toMatch(/^attachment; filename="[\w. ]+"/);
    expect(response.headers.get("x-content-type-options")).toBe("nosniff");
    expect(await response.bytes()).toEqual(file);
  },
);

test("a file of several rows comes back whole, and a document without one as its text", async () => {
  const w = await filing();
  const noise = Uint8Array.from(
    { length: 2_500_000 },
    (_, index) => Math.imul(index, index * 2654435761) >>> 24,
  );
  const file = docxOf(["Small text"], { "word/media/image1.png": noise });
  await w.upload("big.docx", file);
  expect((await w.download("big.docx")).toHex() === file.toHex()).toBe(true);
  await w.call("write_document", { doc_id: "a.md", content: "é" });
  expect(await w.download("a.md")).toEqual(Uint8Array.of(0xc3, 0xa9));
});

test("uploading again makes a version, unless that would discard edits unasked", async () => {
  const w = await filing();
  await w.upload("a.txt", "one");
  expect(await w.upload("a.txt", "one")).not.toHaveProperty("change");
  expect(await w.upload("a.txt", "two")).toMatchObject({ version: 2 });
  await w.call("write_document", { doc_id: "a.txt", mode: "append", content: " and an edit" });
  for (const file of ["two", "three"])
    expect(await refusalOf(w.upload("a.txt", file))).toMatch(
      /^conflict: .*edited.*expected_version=3/,
    );
  expect(await refusalOf(w.upload("a.txt", "three", { expected_version: 2 }))).toMatch(/^conflict/);

  const { change } = await w.upload("a.txt", "three", { expected_version: 3 });
  expect(await readWhole(w, "a.txt", { version: 3 })).toBe("two and an edit");
  await w.call("undo", { change_ids: change });
  expect(await readWhole(w, "a.txt")).toBe("two and an edit");
  expect(await w.download("a.txt")).toEqual(bytesOf("two"));

  await w.call("write_document", { doc_id: "mine.md", content: "Typed here" });
  expect(await refusalOf(w.upload("mine.md", "A file"))).toMatch(/^conflict: .*written here/);
});

test("a replaced file goes with its history, and every file with a permanent delete", async () => {
  const w = await filing();
  const kept = async () => (await w.sql("SELECT version FROM originals")).map((row) => row.version);
  for (const text of ["one", "two"]) await w.upload("a.txt", text);
  const { change } = await w.upload("a.txt", "three");
  travel(50 * DAY);
  await w.call("undo", { change_ids: change });
  travel(50 * DAY);
  await runDurableObjectAlarm(w.stub());
  expect(await kept()).toEqual([2, 3]);
  expect(await w.download("a.txt")).toEqual(bytesOf("two"));
  await w.call("delete_document", { doc_id: "a.txt", permanent: true });
  expect(await kept()).toEqual([]);
});

test("a refused upload names the cause and stores nothing", async () => {
  const w = await filing();
  const reader = clientFor((await w.newKey("reader", "read")).key);
  const before = await w.dump();
  expect(await refusalOf(w.upload("scan.pdf", pdfOf([""])))).toMatch(
    /^invalid_argument: .*text layer/,
  );
  expect(await refusalOf(w.upload("T-1", "text"))).toMatch(/not a task id/);
  expect(await refusalOf(w.upload("a", new Uint8Array(LIMITS.fileBytes + 1)))).toMatch(
    /^limit_exceeded: .*20 MiB/,
  );
  expect(await refusalOf(reader.upload("a.txt", new Blob(["text"])))).toMatch(/^forbidden/);
  expect(await refusalOf(w.download("a.txt"))).toMatch(/^not_found/);
  expect(await w.dump()).toBe(before);

  await admin("PATCH", `/${w.id}`, { disabled_tools: ["write_document"] });
  expect(await refusalOf(w.upload("a.txt", "text"))).toMatch(/switched write_document off/);
});

test("a mutated file is stored or refused, and a refused one leaves nothing", async () => {
  const w = await filing();
  const mutation = fc.tuple(fc.constantFrom(...Object.values(FILES)), fc.nat(), fc.nat(255));
  for (const [index, [[file], at, byte]] of (
    await fc.sample(fc.noBias(mutation), { seed: 1, numRuns: 40 })
  ).entries()) {
    const before = await w.dump();
    const outcome = await refusalOf(w.upload(`f${index}`, file.with(at % file.length, byte)));
    expect(outcome).toMatch(/^(no refusal|invalid_argument|limit_exceeded)/);
    expect((await w.dump()) === before).toBe(!outcome.startsWith("no refusal"));
  }
});

test("text that was escaped is found as the file spelled it", async () => {
  const w = await filing();
  await w.upload("sizes.xlsx", xlsxOf({ Plan: [["10*20*30 cm", "__init__", "one\ntwo"]] }));
  for (const query of ["10*20*30", '"10*20*30 cm"', "__init__", '"one two"']) {
    expect(ids((await w.call("search", { query })).results), query).toEqual(["sizes.xlsx"]);
  }
});
