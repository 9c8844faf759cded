import { describe, expect, it } from "vitest";
import { decodeText, encodingOf } from "../../src/formats/encoding.ts";
import { bytesOf } from "../support/files.ts";

const utf8 = (text) => new TextEncoder().encode(text);
const utf16le = (text) =>
  new Uint8Array(Uint16Array.from(text.split(""), (unit) => unit.charCodeAt(0)).buffer);
const utf16be = (text) => utf16le(text).map((_, at, all) => all[at ^ 1]);

describe("text in an encoding that can be told", () => {
  const text = "Café, Привет, 東京 😀\r\nsecond line\n";

  it.each([
    ["UTF-8", utf8],
    ["UTF-16 LE", utf16le],
    ["UTF-16 BE", utf16be],
  ])("reads as %s with or without a BOM", (_, encode) => {
    expect(decodeText(encode(text))).toBe(text);
    expect(decodeText(encode(`\ufeff${text}`))).toBe(text);
  });

  it("is told the same wherever its chunks are cut", () => {
    const chunksOf = (bytes) => Array.from(bytes, (byte) => Uint8Array.of(byte));
    expect(encodingOf(chunksOf(utf8(text)))).toBe("utf-8");
    expect(encodingOf(chunksOf(utf16be(`\ufeff${text}`)))).toBe("utf-16be");
  });

  it.each([
    ["\x93Café\x94 \x96 5 \x80", "“Café” – 5 €"],
    ["Größe, 20 m², 5 °C, süß", "Größe, 20 m², 5 °C, süß"],
    ["A ação é à noite; ¿Él? NÃO", "A ação é à noite; ¿Él? NÃO"],
    ["«\xa0l\x92été\xa0» créée, c\x9cur", "«\u00a0l’été\u00a0» créée, cœur"],
  ])("reads as Windows-1252 when it is Western: %#", (bytes, expected) => {
    expect(decodeText(bytesOf(bytes))).toBe(expected);
  });

  it("follows its BOM rather than the charset", () => {
    expect(decodeText(utf8("\ufeffé"), "windows-1251")).toBe("é");
  });

  it("may be empty, or hold the colours of a terminal", () => {
    expect(decodeText(utf8(""))).toBe("");
    expect(decodeText(utf8("\x1b[31mred\x1b[0m"))).toBe("\x1b[31mred\x1b[0m");
  });
});

describe("text in another encoding", () => {
  it.each([
    ["shift_jis", "name,\x8d\xb2\x93\xa1\x91\xbe\x98\x59", "name,佐藤太郎"],
    ["shift_jis", "\x83\x65\x83\x58\x83\x67", "テスト"],
    ["windows-1251", "title\n\xcf\xf0\xe8\xe2\xe5\xf2 \xec\xe8\xf0", "title\nПривет мир"],
    ["gbk", "id,\xd6\xd0\xce\xc4", "id,中文"],
    ["euc-kr", "\xc7\xd1\xb1\xdb", "한글"],
    ["windows-1250", "Za\xbf\xf3\xb3\xe6 g\xea\x9cl\xb9", "Zażółć gęślą"],
    ["iso-2022-jp", "\x1b$B$3$s\x1b(B", "こん"],
  ])("asks for the charset, and reads as %s when given it", (charset, bytes, text) => {
    expect(() => decodeText(bytesOf(bytes))).toThrow(/charset parameter/);
    expect(decodeText(bytesOf(bytes), charset)).toBe(text);
  });
});

describe("what is refused", () => {
  it("UTF-8 with a damaged byte, rather than garbling the rest", () => {
    expect(() => decodeText(bytesOf("caf\xc3\xa9 cr\xe8me"))).toThrow(/not valid UTF-8/);
  });

  it("a charset that is unknown, or in which the bytes are invalid", () => {
    expect(() => decodeText(utf8("a"), "klingon")).toThrow(/"klingon" is unknown/);
    expect(() => decodeText(bytesOf("caf\xe9"), "utf-8")).toThrow(/not valid utf-8/);
    expect(() => decodeText(bytesOf("a\x8d"), "shift_jis")).toThrow(/not valid shift_jis/);
    expect(() => decodeText(utf16le("\ufeffa\ud800b"))).toThrow(/not valid utf-16le/);
  });

  it("binary data, whatever the charset", () => {
    const data = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    expect(() => decodeText(data)).toThrow(/binary/);
    expect(() => decodeText(data, "latin1")).toThrow(/binary/);
  });

  it("UTF-32", () => {
    expect(() => decodeText(bytesOf("\xff\xfe\0\0a\0\0\0"))).toThrow(/UTF-32/);
  });
});
