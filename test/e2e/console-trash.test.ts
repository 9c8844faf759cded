import { expect, test } from "vitest";
import { consoleOf } from "../support/browser.ts";
import { readWhole } from "../support/clients.ts";

test("main: a deleted task comes back from its own page, and a document from the trash under a new name", async () => {
  const c = await consoleOf();
  await c.agent.call("create_task", { title: "Work" });
  await c.agent.call("delete_task", { task_id: 1 });
  await c.agent.call("write_document", { doc_id: "plan.md", content: "old" });
  await c.agent.call("delete_document", { doc_id: "plan.md" });
  await c.agent.call("write_document", { doc_id: "plan.md", content: "new" });
  await c.enter("/trash");
  await c.link(/Work/, c.region("Deleted tasks")).click();
  const panel = c.page.getByRole("complementary");
  await c.button("Restore", panel).click();
  await panel.getByRole("heading", { name: "Work" }).waitFor();

  await c.button("Restore", c.region("Deleted documents")).click();
  await c.button("Restore", c.page.getByRole("dialog")).click();
  await c.region("Deleted documents").getByText("None").waitFor();
  expect([
    await readWhole(c.agent, "plan (restored).md"),
    await readWhole(c.agent, "plan.md"),
  ]).toEqual(["old", "new"]);
});

test("main: any version is shown whole, compared with any other, and restored in one click", async () => {
  const c = await consoleOf();
  for (const [index, content] of ["one", "two", "three", "four", "five"].entries())
    await c.agent.call("write_document", {
      doc_id: "a.md",
      content,
      ...(index > 0 && { mode: "replace", expected_version: index }),
    });
  await c.enter("/documents/a.md?view=versions");
  await c.button(/^v2/).click();
  await c.page.getByLabel("Show").selectOption("whole");
  await c.page.getByRole("article").getByText("two").waitFor();
  await c.page.getByLabel("Show").selectOption("4");
  await c.page.getByText("+four").waitFor();
  expect(await c.page.locator("del, ins").allTextContents()).toEqual(["-two", "+four"]);
  await c.button("Restore this version").click();
  await c.region("Version 6").waitFor();
  expect(await readWhole(c.agent, "a.md")).toBe("two");
});

test("an upload asks before it replaces a document, whose current text can be downloaded", async () => {
  const c = await consoleOf();
  await c.docket.upload("a.txt", new Blob(["one"]));
  await c.enter("/documents/a.txt");
  await c.page
    .locator("[type=file]")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("two") });
  await c.page.getByText("A document has this name already.").waitFor();
  expect(await readWhole(c.agent, "a.txt")).toBe("one");
  await c.button(/^Replace it/).click();
  await c.page.getByText("Stored.").waitFor();
  await c.agent.call("edit_document", { doc_id: "a.txt", old_str: "two", new_str: "edited" });
  await c.page.getByText("edited").waitFor();
  const [download] = await Promise.all([
    c.page.waitForEvent("download"),
    c.button("Download the current text").click(),
  ]);
  expect(`${await (await download.createReadStream()).toArray()}`).toBe("edited");
});
