import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { inspect } from "../../bench/inspector.ts";
import { Bench } from "../../bench/servers.ts";
import { docxOf } from "../support/files.ts";

test("the upload that loads the parsers is not kept in memory", async () => {
  const FILE_MB = 19;
  const file = docxOf(["Words"], { "word/media/image1.png": randomBytes(FILE_MB * 1e6) });
  await using bench = new Bench();
  const server = await bench.docket({ inspect: true });
  const heap = await inspect(server);
  const before = await heap.live();
  await server.docket.upload("a.docx", new Blob([file]));
  const kept = (await heap.live()) - before;
  heap.close();
  expect(kept).toBeLessThan(FILE_MB);
});
