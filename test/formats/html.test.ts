import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readHtml } from "../../src/formats/documents/html.ts";
import { createMarkdownParser } from "../../src/model/markdown.ts";
import { shown } from "../support/rendered.ts";

const textOf = async (html) => (await readHtml([html])).text.trimEnd();
const encoded = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** The numbers that the console puts before the items of numbered lists. */
function numbersOf(markdown) {
  const counters = [];
  const numbers = [];
  for (const token of createMarkdownParser().parse(markdown, {})) {
    if (token.type === "ordered_list_open") counters.push(Number(token.attrGet("start") ?? 1));
    if (token.type === "ordered_list_close") counters.pop();
    if (token.type === "list_item_open" && token.info)
      numbers.push(counters[counters.length - 1]++);
  }
  return numbers;
}

describe("the numbers of a list", () => {
  it.each([
    ["<ol><li>a<li value=3>b<li value=7>c<li>d</ol>", [1, 3, 7, 8]],
    ["<ol><li>a<li>b</ol><ol><li>c</ol><ol start=9><li>d</ol>", [1, 2, 1, 9]],
    ["<ol reversed start=3><li>a<li>b<li>c</ol>", [3, 2, 1]],
    ["<ol><li>a<li><li>c</ol>", [1, 2, 3]],
    ["<ol><li>a<ol start=4><li>b</ol>more<li>c</ol>", [1, 4, 2]],
    ["<ol><li>a</li><ol><li>b</li></ol><li>c</li></ol>", [1, 1, 2]],
  ])("show as in a browser: %s", async (html, numbers) => {
    expect(numbersOf(await textOf(html))).toEqual(numbers);
  });

  it.each([
    ["<ol type=a start=26><li>x<li>y</ol>", "- z. x\n- aa. y"],
    ['<ol style="list-style-type: upper-roman" start=4><li>x</ol>', "- IV. x"],
    ["<ol reversed><li>x<li>y</ol>", "- 2\\. x\n- 1\\. y"],
  ])("are written out where Markdown cannot count: %s", async (html, markdown) => {
    expect(await textOf(html)).toBe(markdown);
  });

  it("run on through a list that is converted in many parts", async () => {
    const items = `<li>item<ul>${"<li>point".repeat(300)}</ul>`.repeat(5);
    const text = await textOf(`<ol>${items}</ol>`);
    expect(numbersOf(text)).toEqual([1, 2, 3, 4, 5]);
    expect(text.match(/^ {3}- point$/gm)).toHaveLength(1500);
  });
});

it.each([
  ["<p>10*<span>20</span>*30 cm, __init__", "10\\*20\\*30 cm, \\_\\_init\\_\\_"],
  ["<p>1. One<br>3. Three", "1\\. One\n3\\. Three"],
  ["<b>1</b><b>0</b>\n<i>a * b</i>", "10 *a * b*"],
  ["$<s>10</s>8", "$ ~~10~~ 8"],
  ['101<sub>2</sub> H<sub>2</sub>O m<span style="vertical-align:super">2</span>', "101_2 H2O m^2"],
  [
    '<a href="/a_b?c=1&amp;d"><div>one</div><div>two</div></a>',
    "[one](/a_b?c=1&d)\n\n[two](/a_b?c=1&d)",
  ],
  [
    "<ul><li><input type=checkbox checked> Signed<li><input type=checkbox>Paid",
    "- [x] Signed\n- [ ] Paid",
  ],
  ["<ul><li>Run<pre>a *\n\n  b</pre></ul>", "- Run\n  \n  ```\n  a *\n  \n    b\n  ```"],
  [
    "<table><tr><td><h2>Size</h2><td><pre>a*b\n# c</pre></table>",
    "| Size | a\\*b<br># c |\n| --- | --- |",
  ],
  ["<code>a_*b*&lt;</code>", "`a_*b*<`"],
  [
    "<table><caption>Sums</caption><tr><td><td>a|b|c<tr><td>-<td>1<br>2</table>",
    "Sums\n\n|  | a\\|b\\|c |\n| --- | --- |\n| - | 1<br>2 |",
  ],
])("%s keeps what it says", async (html, markdown) => {
  expect(await textOf(html)).toBe(markdown);
});

it("names what the text leaves out", async () => {
  const html = "<img src=a.png alt=Plan><svg><text>5</text></svg><math><mi>x<mn>2</math><img>";
  expect(await readHtml([html])).toEqual({
    text: "![Plan](a.png)[Equation][Image]\n",
    warnings: [
      "The text leaves out the file's images (2), drawings (1), equations (1). They remain in the original.",
    ],
  });
});

it("shows any text as it was written, however it is marked", async () => {
  const signs = [...'\\`*_[]()<>#+-.!|~&;:"   aaé1', "1.", "&amp;", "<b>", "**"];
  const text = fc.array(fc.constantFrom(...signs), { maxLength: 4 }).map((some) => some.join(""));
  const tags = fc.subarray(['a href="/x"', "b", "i", "span"]);
  const runs = fc.array(fc.tuple(text, tags), { maxLength: 4 });
  const marked = ([words, names]) =>
    names.reduce((html, name) => `<${name}>${html}</${name.split(" ")[0]}>`, encoded(words));
  const spaced = (words) => words.replace(/ +/g, " ").trim();
  const holds = fc.asyncProperty(runs, async (some) => {
    const blocks = shown(await textOf(`<p>${some.map(marked).join("")}`));
    expect(spaced(blocks[0]?.[1] ?? "")).toBe(spaced(some.map(([words]) => words).join("")));
  });
  await fc.assert(holds, { seed: 19, numRuns: 2000 });
});
