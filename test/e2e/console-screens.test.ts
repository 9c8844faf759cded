import { expect, test } from "vitest";
import { BACKLOGS } from "../support/backlogs.ts";
import { accessibilityFaults, consoleOf } from "../support/browser.ts";
import { furnish } from "../support/showroom.ts";

const LOOKS = {
  light: { colorScheme: "light", width: 1440, height: 860 },
  dark: { colorScheme: "dark", width: 1440, height: 860 },
  phone: { colorScheme: "light", width: 390, height: 800 },
};

/** Turns the showroom's plan into a project that uses every field, and adds a second one. */
async function makeProjects({ docket }) {
  const update = (task_id, edit) => docket.call("update_task", { task_id, ...edit });
  const metadata = { customer: "Globex", ticket: "4711" };
  await update(1, {
    is_project: true,
    metadata,
    add_links: ["https://example.com/brief", "plan.md"],
  });
  await update(2, { add_links: ["https://example.com/pull/12", "research/providers.md"] });
  await update(5, { add_blocked_by: [7] });
  await update(8, { due: "2020-01-31" });
  await docket.call("create_tasks", {
    tasks: [
      { title: "Review the failed payments", parent_id: 1, start: "2999-03-04", repeat: "weekly" },
      { title: "Make the shop faster", is_project: true },
    ],
  });
  await update(8, { parent_id: 14 });
}

// With SCREENSHOTS=folder, each screen is saved there too.
test("every screen fits its window and has no serious accessibility fault, light, dark and on a phone", async () => {
  const c = await consoleOf();
  const { page, origin, button } = c;
  async function check(name, text) {
    await page.getByText(text).first().waitFor();
    await page.waitForFunction(() => !document.querySelector(".loading"));
    for (const [look, { colorScheme, ...size }] of Object.entries(LOOKS).reverse()) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize(size);
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${look}.png` });
      expect.soft(await accessibilityFaults(page), `${name}, ${look}`).toEqual([]);
      expect
        .soft(await page.evaluate(() => document.documentElement.scrollWidth), name)
        .toBe(size.width);
    }
  }
  const visit = (path, name, text) => page.goto(origin + path).then(() => check(name, text));

  await visit("/", "sign-in", "A workspace key");
  await page.getByLabel("A workspace key").fill(c.key);
  await page.keyboard.press("Enter");
  await check("empty", "claude mcp add");
  await furnish(c);
  await makeProjects(c);
  await visit("/", "board", "Spec changed");
  await page.keyboard.press("c");
  await check("new-task", "Create");
  await visit("/list", "list", "14 in all");
  await visit("/graph", "graph", "holds subtasks");
  await visit("/graph?under=T-1", "project-graph", "outside the selection");
  await visit("/?under=T-1", "project-board", "Repeats weekly");
  await visit("/overview", "overview", "Compared three providers");
  await c.docket.call("update_task", {
    task_id: 9,
    review: "any",
    add_checks: ["Split orders add up"],
  });
  await c.agent.call("update_task", { task_id: 9, status: "completed", evidence: ["tax.test.ts"] });
  await visit("/inbox", "inbox", "Split orders add up");
  await visit("/tasks/T-1", "project", "Held up by");
  await visit("/tasks/T-3", "task", "Declines are next");
  await visit("/documents/specs/checkout.md", "document", "Bank transfer");
  await visit("/documents/specs/checkout.md?view=edit", "editor", "Discard");
  await visit("/documents/specs/checkout.md?view=versions", "versions", "@ line");
  await visit("/documents/absent.md", "missing", "does not exist");
  await c.docket.call("delete_document", { doc_id: "plan.md" });
  await c.docket.call("delete_task", { task_id: "T-12" });
  await visit("/trash", "trash", "plan.md");
  await visit("/documents/plan.md", "trashed", "is in the trash");
  await visit("/nowhere", "unknown", "There is no page");
  await visit("/activity", "activity", "Declines are next");
  await button("Undo run").last().click();
  await check("undo", "Release");
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await page.getByRole("combobox", { name: "Search" }).fill("payments");
  await check("search", "› Payments");
  await visit("/settings", "settings", "This browser");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "jira.csv", mimeType: "text/csv", buffer: Buffer.from(BACKLOGS.jira) });
  await button("Import").scrollIntoViewIfNeeded();
  await check("import", "This would create 4 tasks");
});
