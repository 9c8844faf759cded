import { expect, test } from "vitest";
import { BACKLOGS } from "../support/backlogs.ts";
import { accessibilityFaults, consoleOf } from "../support/browser.ts";
import { readWhole } from "../support/clients.ts";
import { gifOf, pdfOf } from "../support/files.ts";
import { until } from "../support/server.ts";

async function editing(content) {
  const c = await consoleOf();
  await c.agent.call("write_document", { doc_id: "a.md", content });
  await c.enter("/documents/a.md?view=edit");
  const edit = (old_str, new_str) =>
    c.agent.call("edit_document", { doc_id: "a.md", old_str, new_str });
  return { ...c, edit, text: c.field("Text"), stored: () => readWhole(c.agent, "a.md") };
}

test("main: a person's edit and an agent's, of other lines, are both saved, with the line ends they had", async () => {
  const { page, text, edit, button, stored } = await editing("one\r\ntwo\r\nthree\r\n");
  await text.fill("ONE\ntwo\nthree\n");
  await edit("three", "THREE");
  await page.getByText("Someone has changed this document").waitFor();
  await button("Save").click();
  await page.getByText("together with the changes").waitFor();
  expect(await stored()).toBe("ONE\r\ntwo\r\nTHREE\r\n");
});

test("an edit of the same line overwrites nothing, and the typed text outlasts a reload", async () => {
  const { page, text, edit, button, link, stored } = await editing("one\ntwo\n");
  await text.fill("mine\ntwo\n");
  await edit("one", "theirs");
  page.on("dialog", (dialog) => dialog.accept());
  await page.reload();
  await button("Save").click();
  await page.getByText("nothing was saved").waitFor();
  expect(await stored()).toBe("theirs\ntwo\n");
  expect(await text.inputValue()).toBe(
    "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> theirs\ntwo\n",
  );
  expect(await button("Save").isDisabled()).toBe(true);

  await text.fill("ours\ntwo\n");
  await button("Save").click();
  await page.getByText("Saved", { exact: true }).waitFor();
  await link("Versions").click();
  await page.locator("ins").waitFor();
  expect(await page.locator("del, ins").allTextContents()).toEqual(["-theirs", "+ours"]);
});

test("an agent's edit leaves the caret where it is", async () => {
  const { page, text, edit } = await editing("one\ntwo\n");
  await text.press("Control+Home");
  await edit("two", "TWO");
  await page.getByText("Someone has changed this document").waitFor();
  await page.keyboard.type("0 ");
  expect(await text.inputValue()).toBe("0 one\ntwo\n");
});

test("the typed text follows a rename, and can still be saved after a delete", async () => {
  const { page, text, agent, button, field } = await editing("one");
  await text.fill("A long thought");
  await button("Rename").click();
  await field("Name").fill("b.md");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "b.md" }).waitFor();
  await agent.call("delete_document", { doc_id: "b.md" });
  await button("Save it under this name again").click();
  await page.getByRole("article").getByText("A long thought").waitFor();
});

test("main: an editor follows a rename, and never touches the document that took its name", async () => {
  const { page, text, agent, button, link, stored } = await editing("one");
  await text.fill("mine");
  await agent.call("rename_document", { doc_id: "a.md", new_doc_id: "b.md" });
  await agent.call("write_document", { doc_id: "a.md", content: "another" });
  await page.getByRole("heading", { name: "b.md" }).waitFor();
  expect(await page.getByText("Someone has changed").count()).toBe(0);
  await link("a.md").click();
  await page.getByRole("article").getByText("another").waitFor();
  await link("Edit").click();
  expect(await text.inputValue()).toBe("another");

  await link(/^Draft/).click();
  await until(async () => (await text.inputValue()) === "mine");
  await button("Save").click();
  await page.getByText("Saved", { exact: true }).waitFor();
  expect([await readWhole(agent, "b.md"), await stored()]).toEqual(["mine", "another"]);
});

test("Save reaches the right document when the page has not heard of the rename", async () => {
  const c = await editing("one");
  await c.text.fill("mine");
  const release = await c.hold("list_documents");
  await c.agent.call("rename_document", { doc_id: "a.md", new_doc_id: "b.md" });
  await c.agent.call("write_document", { doc_id: "a.md", content: "another" });
  await Promise.all([c.page.waitForResponse("**/write_document"), c.button("Save").click()]);
  release();
  await c.page.getByText("Saved", { exact: true }).waitFor();
  expect([await readWhole(c.agent, "b.md"), await c.stored()]).toEqual(["mine", "another"]);
});

test("edits of neighbouring lines merge; a clash is scrolled to, and a leftover mark is asked about", async () => {
  const filler = "line\n".repeat(300);
  const { page, text, edit, button, link, stored } = await editing(`${filler}one\ntwo\n`);
  await text.fill(`${filler}ONE\ntwo\n`);
  await edit("two", "TWO");
  await button("Save").click();
  await page.getByText("together with the changes").waitFor();
  expect(await stored()).toBe(`${filler}ONE\nTWO\n`);

  await page.getByRole("article").getByText("TWO").waitFor();
  await link("Edit").click();
  await text.fill(`${filler}mine\nTWO\n`);
  await text.press("Control+Home");
  await edit("ONE", "theirs");
  await button("Save").click();
  await page.getByText("nothing was saved").waitFor();
  expect(
    await text.evaluate(({ selectionStart, scrollTop }) => [selectionStart, scrollTop > 3000]),
  ).toEqual([filler.length, true]);
  await text.fill(`${filler}mine\n=======\nTWO\n`);
  await button("Save").click();
  await page.getByText("Save with a leftover mark?").waitFor();
});

test("main: the reader draws checklists, alignment and front matter, and reaches the second of two equal headings", async () => {
  const c = await consoleOf();
  const gap = "text\n\n".repeat(80);
  const content = `---\nowner: ana\n---\n# Day\n- [x] done\n- [ ] open\n\n| a |\n| --: |\n| 1 |\n\n${gap}# Day\n${gap}`;
  await c.agent.call("write_document", { doc_id: "Q3 plan v1.2", content });
  await c.enter("/documents/Q3%20plan%20v1.2");
  const article = c.page.getByRole("article");
  expect(await article.locator("pre").textContent()).toBe("owner: ana\n");
  expect(
    await article.getByRole("checkbox").evaluateAll((boxes) => boxes.map(({ checked }) => checked)),
  ).toEqual([true, false]);
  expect(await article.getByRole("cell").evaluate((cell) => getComputedStyle(cell).textAlign)).toBe(
    "right",
  );
  await c.link("Day").last().click();
  await until(async () => (await article.getByRole("heading").last().boundingBox()).y < 200);

  await c.link("Edit").click();
  await c.button("Preview").click();
  await c.region("Preview").getByRole("cell").waitFor();
});

test("dropped files become documents, and one that cannot says why", async () => {
  const c = await consoleOf();
  await c.enter("/documents");
  await c.page.getByText("No documents yet").waitFor();
  const files = { "report.pdf": [...pdfOf(["Revenue rose"])], "scan.pdf": [...pdfOf([""])] };
  const dataTransfer = await c.page.evaluateHandle((all) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of Object.entries(all))
      transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, files);
  const release = Promise.withResolvers();
  await c.page.route("**/v1/files/*", (route) => release.promise.then(() => route.continue()));
  await c.page.dispatchEvent("main", "drop", { dataTransfer });
  await c.page.getByRole("progressbar", { name: "Uploading report.pdf" }).waitFor();
  release.resolve();

  await c
    .region("Uploads")
    .getByText(/no text layer/)
    .waitFor();
  await c.link("report.pdf", c.region("Uploads")).click();
  await c.page.getByRole("article").getByText("Revenue rose").waitFor();
  const [download] = await Promise.all([
    c.page.waitForEvent("download"),
    c.link("Download the original").click(),
  ]);
  expect([...Buffer.concat(await (await download.createReadStream()).toArray())]).toEqual(
    files["report.pdf"],
  );
});

test("an upload shows its warnings, and text can be read again in another encoding", async () => {
  const { page, enter, region, link } = await consoleOf();
  await enter("/documents");
  const buffer = Buffer.from("Un café crème, s'il vous plaît", "latin1");
  const file = { name: "menu.txt", mimeType: "text/plain", buffer };
  await page.locator("[type=file]").first().setInputFiles(file);
  await region("Uploads").getByText("The text was read as").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await link("menu.txt", region("Uploads")).click();
  await page.getByLabel("Encoding of menu.txt").selectOption("windows-1250");
  await page.getByText("Un café crčme").waitFor();
});

test("an import is previewed, asks what it must, and is then stored", async () => {
  const c = await consoleOf();
  await c.enter("/settings");
  const choose = (text) =>
    c.page
      .locator("[type=file]")
      .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await choose(BACKLOGS.linear);
  await c.page.getByText("This would create 4 tasks").waitFor();
  await choose("title,due\nPay,03/04/2031");
  await c.page.getByLabel("Date order").selectOption("dmy");
  await c.button("Preview again").click();
  await c.button("Import").click();
  await c.page.getByText("Created 1 task").waitFor();
  expect((await c.agent.call("list_tasks")).tasks).toMatchObject([
    { title: "Pay", due: "2031-04-03" },
  ]);
});

test("a screenshot is kept and shown, at each of its versions, and another file is kept on request", async () => {
  const { page, enter, docket, link, button, region } = await consoleOf();
  await enter("/documents");
  await page.locator("input[type=file]").setInputFiles([
    { name: "shot.png", mimeType: "image/png", buffer: await page.screenshot() },
    { name: "scan.pdf", mimeType: "application/pdf", buffer: Buffer.from(pdfOf([""])) },
  ]);
  await button("Keep it without text").click();
  await link("scan.pdf", region("Uploads")).click();
  await page.getByText("This file was kept without text. application/pdf").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    link("Download the file").click(),
  ]);
  expect(download.suggestedFilename()).toBe("scan.pdf");

  await link("shot.png", region("Uploads")).click();
  const picture = page.getByRole("img", { name: "shot.png" });
  const isShownWith = (width) =>
    expect
      .poll(() => picture.evaluate((image) => image.naturalWidth), { timeout: 60_000 })
      .toBe(width);
  await isShownWith(1440);
  expect(await accessibilityFaults(page)).toEqual([]);
  await docket.upload("shot.png", new Blob([gifOf(7)]), { keep: true });
  await isShownWith(7);
  await link("Versions").click();
  await button(/^v1/).click();
  await isShownWith(1440);

  await link("Read").click();
  await docket.upload("shot.png", new Blob([gifOf(7).slice(0, 8)]), { keep: true });
  await page.getByText("This image could not be shown").waitFor();
});
