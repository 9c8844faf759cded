import { expect, test } from "vitest";
import { BACKLOGS } from "../support/backlogs.ts";
import { consoleOf } from "../support/browser.ts";
import { readWhole } from "../support/clients.ts";
import { pdfOf } from "../support/files.ts";

async function editing(content) {
  const c = await consoleOf();
  await c.agent.call("write_document", { doc_id: "a.md", content });
  await c.enter("/documents/a.md?view=edit");
  const edit = (old_str, new_str) =>
    c.agent.call("edit_document", { doc_id: "a.md", old_str, new_str });
  return { ...c, edit, text: c.field("Text"), stored: () => readWhole(c.agent, "a.md") };
}

test("a person's edit and an agent's, of other lines, are both saved, with the line ends they had", async () => {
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
  await page.getByText("Saved").waitFor();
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
