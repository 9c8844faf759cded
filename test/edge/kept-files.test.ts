import { runDurableObjectAlarm } from "cloudflare:test";
import { describe, expect, test } from "vitest";
import { DAY, LIMITS } from "../../src/model/limits.ts";
import { ERAS, ids } from "../support/clients.ts";
import { bytesOf, gifOf, pdfOf, zipOf } from "../support/files.ts";
import { filing, refusalOf } from "../support/transfer.ts";
import { http, ORIGIN, rpc, travel } from "../support/workspace.ts";

const PNG = "\x89PNG\r\n\x1a\n";

async function keeping(settings) {
  const w = await filing(settings);
  return {
    ...w,
    keep: (id, file, options) => w.upload(id, file, { keep: true, ...options }),
    /** The bytes of the image that a model is shown, if it is shown one. */
    async seen(doc_id, more) {
      const { content } = await w.raw("read_doc_contents", { doc_id, ...more });
      const image = content.find(({ type }) => type === "image");
      return image && Uint8Array.fromBase64(image.data);
    },
  };
}

describe.each(ERAS)("a %s client", (era) => {
  test.each([
    ["image/png", `${PNG}\0\0\0\rIHDR`],
    ["image/jpeg", "\xff\xd8\xff\xe0\0\x10JFIF"],
    ["image/gif", "GIF87a\x01\0\x01\0"],
    ["image/webp", "RIFF\x1a\0\0\0WEBPVP8L"],
  ])("is shown a kept %s, whatever its name", async (media_type, start) => {
    const w = await keeping({ era });
    const file = bytesOf(start);
    expect(await w.keep("a.txt", file)).toMatchObject({ media_type, kept: true, warnings: [] });
    const { content, structuredContent } = await w.raw("read_doc_contents", { doc_id: "a.txt" });
    expect(content).toEqual([
      { type: "text", text: expect.stringContaining(media_type) },
      { type: "image", mimeType: media_type, data: file.toBase64() },
    ]);
    expect(structuredContent).toEqual(
      await w.docket.call("read_doc_contents", { doc_id: "a.txt" }),
    );
    expect(structuredContent).not.toHaveProperty("image");
  });
});

test("the direct answer and the SDK's hold the same image", async () => {
  const w = await keeping();
  await w.keep("a.gif", gifOf(1));
  const params = { name: "read_doc_contents", arguments: { doc_id: "a.gif" } };
  const direct = await rpc(w.key, "tools/call", params);
  // An unusual spelling of the media type sends a call to the SDK.
  const headers = { "content-type": "application/json; by=sdk" };
  const bySdk = await rpc(w.key, "tools/call", params, { headers });
  expect(bySdk.body).toEqual(direct.body);
  expect(bySdk.body.result.content.at(-1).data).toBe(gifOf(1).toBase64());
});

test("an image is shown whole up to the limit, and past it the reader is told why not", async () => {
  const w = await keeping();
  const file = Uint8Array.from({ length: LIMITS.imageBytes + 1 }, (_, index) => index % 251);
  file.set(bytesOf(PNG));
  const fitting = file.slice(0, -1);
  await w.keep("fits.png", fitting);
  expect((await w.seen("fits.png")).toHex() === fitting.toHex()).toBe(true);

  expect((await w.keep("big.png", file)).warnings).toEqual([expect.stringMatching(/over 3 MiB/)]);
  expect(await w.seen("big.png")).toBeUndefined();
  const { notice } = await w.call("read_doc_contents", { doc_id: "big.png" });
  expect(notice).toMatch(/over 3 MiB is not shown.*\/v1\/files\/big.png/);
});

test.each([
  ["application/pdf", pdfOf([""]), /no text layer/],
  ["application/zip", zipOf({ "a.txt": "a" }), /Zip archives/],
  ["image/tiff", bytesOf("II*\0\x08\0\0\0"), /is an image/],
  ["video/mp4", bytesOf("\0\0\0\x18ftypmp42"), /audio or video/],
  ["application/octet-stream", bytesOf("\x7fELF\x02\x01\0\0\0\0"), /binary data/],
  ["application/octet-stream", new Uint8Array(LIMITS.documentBytes + 1).fill(97), /4 MiB/],
])("%s is kept only on request, and says how to download it (%#)", async (type, file, why) => {
  const w = await keeping();
  expect(await refusalOf(w.upload("my file.png", file))).toMatch(/send \?keep=true\.$/);
  expect((await w.keep("my file.png", file)).warnings).toEqual([expect.stringMatching(why)]);

  const url = `${ORIGIN}/v1/files/my%20file.png`;
  const read = await w.call("read_doc_contents", { doc_id: "my file.png" });
  expect(read).toMatchObject({ content: "", file: { media_type: type, bytes: file.length, url } });
  expect(read.notice).toContain(url);
  expect(await w.seen("my file.png")).toBeUndefined();
  expect((await w.download("my file.png")).toHex() === file.toHex()).toBe(true);
});

test("keep changes nothing for a file that has text, and excuses no other fault", async () => {
  const w = await keeping();
  expect(await w.keep("a.pdf", pdfOf(["Revenue rose"]))).not.toHaveProperty("kept");
  const read = await w.call("read_doc_contents", { doc_id: "a.pdf" });
  expect(read).toEqual({ doc_id: "a.pdf", version: 1, content: expect.stringMatching(/Revenue/) });
  expect(await refusalOf(w.keep("b", "text", { charset: "klingon" }))).toMatch(/is unknown/);
  expect(await refusalOf(w.keep("b", new Uint8Array(LIMITS.fileBytes + 1)))).toMatch(/20 MiB/);
  await w.call("write_document", { doc_id: "mine.md", content: "Typed here" });
  expect(await refusalOf(w.keep("mine.md", gifOf(1)))).toMatch(/^conflict: .*written here/);
});

test.each([
  '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>',
  '<svg xmlns="http://www.w3.org/2000/svg">\0</svg>',
  "<!doctype html><script>alert(1)</script>",
])("%j is never an image, and only ever an attachment", async (text) => {
  const w = await keeping();
  await w.keep("a.png", text);
  expect(await w.seen("a.png")).toBeUndefined();
  const { headers } = await http("GET", "/v1/files/a.png?unknown=1", { token: w.key });
  expect(headers.get("content-type")).not.toMatch(/image/);
  expect(headers.get("content-disposition")).toMatch(/^attachment/);
  expect(headers.get("content-security-policy")).toMatch(/^sandbox/);
});

test("readers that take only text are told of the file, and a caption is found", async () => {
  const w = await keeping();
  await w.keep("shot.gif", gifOf(1));
  await w.call("write_document", { doc_id: "shot.gif", mode: "append", content: "Broken cart" });
  await w.call("create_task", { title: "Mend", docs: ["shot.gif"] });
  const texts = [
    (await w.call("fetch", { id: "shot.gif" })).text,
    (await w.client.readResource({ uri: "docket://documents/shot.gif" })).contents[0].text,
    (await w.call("claim_task", {})).linked_text[0].content,
  ];
  for (const text of texts) expect(text).toMatch(/^\[.*image\/gif.*\]\n\nBroken cart$/);
  expect(ids((await w.call("search", { query: "cart" })).results)).toEqual(["shot.gif"]);
  expect(await w.seen("shot.gif")).toEqual(gifOf(1));
  expect(await w.seen("shot.gif", { outline: true })).toBeUndefined();
});

test("each version has its own file, which undo and restore bring back", async () => {
  const w = await keeping();
  await w.keep("a.gif", gifOf(1));
  expect(await w.keep("a.gif", gifOf(1))).not.toHaveProperty("change");
  const second = await w.keep("a.gif", gifOf(2));
  const third = await w.keep("a.gif", gifOf(3));
  const { changes } = await w.call("list_changes", { change_id: second.change });
  expect(changes[0].fields).toMatchObject([{ name: "original", to: "image/gif, 35 bytes" }]);
  for (const version of [1, 2, 3]) {
    expect(await w.seen("a.gif", { version })).toEqual(gifOf(version));
    expect(await (await w.docket.download("a.gif", { version })).bytes()).toEqual(gifOf(version));
  }
  const { file } = await w.docket.readDocument({ doc_id: "a.gif", version: 1 });
  expect(file.url).toMatch(/a\.gif\?version=1$/);
  expect(await refusalOf(w.docket.download("a.gif", { version: 9 }))).toMatch(/no version 9/);

  const overtaken = await w.raw("undo", { change_ids: second.change });
  expect(overtaken.content[0].text).toMatch(/its file was changed afterwards by/);
  await w.call("undo", { change_ids: third.change });
  expect(await w.seen("a.gif")).toEqual(gifOf(2));
  await w.call("restore", { id: "a.gif", version: 1 });
  expect(await w.seen("a.gif")).toEqual(gifOf(1));
  await w.call("restore", { id: "a.gif", version: 3, new_doc_id: "b.gif" });
  expect(await w.seen("b.gif")).toEqual(gifOf(3));

  travel(100 * DAY);
  await runDurableObjectAlarm(w.stub());
  expect(await w.sql("SELECT version FROM originals")).toHaveLength(2);
  expect([await w.seen("a.gif"), await w.seen("b.gif")]).toEqual([gifOf(1), gifOf(3)]);
});

test("a file comes back from the trash, also once its name has been taken", async () => {
  const w = await keeping();
  await w.keep("a.gif", gifOf(1));
  await w.call("delete_document", { doc_id: "a.gif" });
  expect(await refusalOf(w.download("a.gif"))).toMatch(/in the trash/);
  await w.call("restore", { id: "a.gif" });
  expect(await w.seen("a.gif")).toEqual(gifOf(1));

  await w.call("delete_document", { doc_id: "a.gif" });
  await w.keep("a.gif", gifOf(2));
  await w.call("restore", { id: "a.gif", new_doc_id: "old.gif" });
  expect([await w.seen("old.gif"), await w.seen("a.gif")]).toEqual([gifOf(1), gifOf(2)]);
});

test("an export carries kept files and their earlier versions", async () => {
  const from = await keeping();
  await from.keep("a.gif", gifOf(1));
  await from.keep("a.gif", gifOf(2));
  await from.call("restore", { id: "a.gif", version: 1, new_doc_id: "copy.gif" });
  const to = await keeping();
  await to.import(await from.export());
  expect(await to.contents()).toEqual(await from.contents());
  expect(await to.seen("a.gif")).toEqual(gifOf(2));
  expect(await to.seen("a.gif", { version: 1 })).toEqual(gifOf(1));
});
