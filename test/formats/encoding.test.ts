import { describe, expect, it } from "vitest";
import { convertFile } from "../../src/formats/documents/convert.ts";
import { decodePieces, encodingOf } from "../../src/formats/encoding.ts";
import { bytesOf } from "../support/files.ts";

const utf8 = (text) => new TextEncoder().encode(text);
const utf16le = (text) =>
  new Uint8Array(Uint16Array.from(text.split(""), (unit) => unit.charCodeAt(0)).buffer);
const utf16be = (text) => utf16le(text).map((_, at, all) => all[at ^ 1]);
const decodeText = async (bytes, charset) =>
  [...decodePieces([bytes], await encodingOf([bytes], charset))].join("");

describe("text in an encoding that can be told", () => {
  const text = "Café, Привет, 東京 😀\r\nsecond line\n";

  it.each([
    ["UTF-8", utf8],
    ["UTF-16 LE", utf16le],
    ["UTF-16 BE", utf16be],
  ])("reads as %s with or without a BOM", async (_, encode) => {
    expect(await decodeText(encode(text))).toBe(text);
    expect(await decodeText(encode(`\ufeff${text}`))).toBe(text);
  });

  it("is told the same wherever its chunks are cut", async () => {
    const chunksOf = (bytes) => Array.from(bytes, (byte) => Uint8Array.of(byte));
    expect(await encodingOf(chunksOf(utf8(text)))).toBe("utf-8");
    expect(await encodingOf(chunksOf(utf16be(`\ufeff${text}`)))).toBe("utf-16be");
  });

  it.each([
    ["\x93Café\x94 \x96 5 \x80", "“Café” – 5 €"],
    ["Größe, 20 m², 5 °C, süß", "Größe, 20 m², 5 °C, süß"],
    ["A ação é à noite; ¿Él? NÃO", "A ação é à noite; ¿Él? NÃO"],
    ["«\xa0l\x92été\xa0» créée, c\x9cur", "«\u00a0l’été\u00a0» créée, cœur"],
  ])("reads as Windows-1252 when it is Western: %#", async (bytes, expected) => {
    expect(await decodeText(bytesOf(bytes))).toBe(expected);
  });

  it.each([
    ["UTF-8", utf8],
    ["Windows-1252", bytesOf],
  ])("reads as %s however late its first accent is, and however it starts", async (_, encode) => {
    const late = `${"Fix the login page\n".repeat(20_000)}Café`;
    const prices = `id,price\n${"1,£5\n".repeat(60)}`;
    for (const text of [late, prices, "BMW,München", "MZ,plain", "ID3 tags"]) {
      expect(await decodeText(encode(text))).toBe(text);
    }
  });

  it("follows its BOM rather than the charset", async () => {
    expect(await decodeText(utf8("\ufeffé"), "windows-1251")).toBe("é");
  });

  it("may be empty, or hold the colours of a terminal", async () => {
    expect(await decodeText(utf8(""))).toBe("");
    expect(await decodeText(utf8("\x1b[31mred\x1b[0m"))).toBe("\x1b[31mred\x1b[0m");
  });
});

describe("text in another encoding", () => {
  const warningOf = (name) => [expect.stringMatching(new RegExp(`read as ${name}.*charset`))];

  it.each([
    ["shift_jis", "name,\x8d\xb2\x93\xa1\x91\xbe\x98\x59", "name,佐藤太郎"],
    ["shift_jis", "\x83\x65\x83\x58\x83\x67", "テスト"],
    ["gb18030", "id,\xd6\xd0\xce\xc4", "id,中文"],
    ["euc-kr", "\xc7\xd1\xb1\xdb", "한글"],
    ["iso-2022-jp", "\x1b$B$3$s\x1b(B", "こん"],
  ])("is detected as %s, with a warning", async (name, bytes, text) => {
    expect(await convertFile(bytesOf(bytes))).toMatchObject({ text, warnings: warningOf(name) });
  });

  it.each([
    ["windows-1251", "title\n\xcf\xf0\xe8\xe2\xe5\xf2 \xec\xe8\xf0", "title\nПривет мир"],
    ["windows-1250", "title\nP\xf8idat \xfa\xe8et\n", "title\nPřidat účet\n"],
  ])("comes with a warning, and reads as %s when given that", async (charset, bytes, text) => {
    expect((await convertFile(bytesOf(bytes))).warnings).toEqual(warningOf("[\\w-]+"));
    expect(await convertFile(bytesOf(bytes), charset)).toMatchObject({ text, warnings: [] });
  });

  it("comes with a warning when it is UTF-8 with a damaged byte", async () => {
    const { warnings } = await convertFile(bytesOf("caf\xc3\xa9 cr\xe8me"));
    expect(warnings).toEqual(warningOf("Windows-1252"));
  });

  it("is read as its page declares, with a warning", async () => {
    const page = bytesOf('<html><meta charset="iso-8859-2">P\xf8idat');
    expect(await convertFile(page)).toMatchObject({
      text: "Přidat\n",
      warnings: warningOf("iso-8859-2"),
    });
  });
});

describe("what is refused", () => {
  it("a charset that is unknown, or in which the bytes are invalid", async () => {
    await expect(decodeText(utf8("a"), "klingon")).rejects.toThrow(/"klingon" is unknown/);
    await expect(decodeText(bytesOf("caf\xe9"), "utf-8")).rejects.toThrow(/not valid utf-8/);
    await expect(decodeText(bytesOf("a\x8d"), "shift_jis")).rejects.toThrow(/not valid shift_jis/);
    await expect(decodeText(utf16le("\ufeffa\ud800b"))).rejects.toThrow(/not valid utf-16le/);
  });

  it("binary data, whatever the charset", async () => {
    const data = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    await expect(decodeText(data)).rejects.toThrow(/binary/);
    await expect(decodeText(data, "latin1")).rejects.toThrow(/binary/);
    await expect(decodeText(utf8(`${"text\n".repeat(5000)}\0`))).rejects.toThrow(/binary/);
    await expect(decodeText(bytesOf("\x01\x02\x03a".repeat(50)))).rejects.toThrow(/binary/);
  });

  it("UTF-32", async () => {
    await expect(decodeText(bytesOf("\xff\xfe\0\0a\0\0\0"))).rejects.toThrow(/UTF-32/);
  });
});
