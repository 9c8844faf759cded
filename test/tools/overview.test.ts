import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { createMany, ERAS, ids, times } from "../support/clients.ts";
import { connect, http, planned, travel, workspace } from "../support/workspace.ts";

const tokensOf = async (w, ...call) => countTokens((await w.raw(...call)).content[0].text);

async function busy() {
  const w = await planned({
    Launch: { is_project: true, priority: 5 },
    cards: { parent_id: "Launch", labels: "payments" },
    refunds: { parent_id: "Launch", assignee: "ana", labels: "payments" },
    form: { parent_id: "Launch", labels: "web" },
    tax: { due: "2020-01-01", assignee: "ana", blocked_by: "form" },
  });
  await w.update(2, {
    status: "completed",
    note: "Works.",
    add_links: "https://example.com/7",
    agent: "ada",
  });
  await w.update(3, { status: "waiting", note: "Up to what sum?", agent: "bo" });
  await w.call("claim_task", { agent: "ada" });
  return w;
}

describe("overview", () => {
  test("says where things stand, and what was finished", async () => {
    const w = await busy();
    expect(await w.call("overview", { since: "this_week", agent: "ada" })).toEqual({
      today: expect.any(String),
      counts: {
        ready: 0,
        in_progress: 1,
        waiting: 1,
        blocked: 1,
        scheduled: 0,
        overdue: 1,
        finished: 1,
      },
      projects: [
        {
          id: "T-1",
          title: "Launch",
          priority: 5,
          progress: { done: 1, total: 3 },
          held_up_by: "T-3 waits for an answer",
        },
      ],
      holding: [{ id: "T-4", title: "form" }],
      questions: [{ id: "T-3", title: "refunds", by: "bo", question: "Up to what sum?" }],
      finished: [
        { id: "T-2", title: "cards", by: "ada", note: "Works.", links: ["https://example.com/7"] },
      ],
      overdue: [{ id: "T-5", title: "tax", due: "2020-01-01", assignee: "ana" }],
      labels: expect.arrayContaining(["payments", "web"]),
      people: ["ana", "ada"],
    });
    const narrow = await w.call("overview", { under: "Launch", agent: "bo" });
    expect(narrow).toMatchObject({ under: { id: "T-1" }, counts: { blocked: 0, overdue: 0 } });
    expect(narrow).not.toHaveProperty("holding");
  });

  test("names each list that it cut, with the call that gives all of it", async () => {
    const w = await workspace();
    await createMany(w, 150, (n) => ({ title: `Overdue task ${n}`, due: "2020-01-01" }));
    const { overdue, more } = await w.call("overview");
    expect(more).toMatchObject([{ what: "overdue", left_out: 150 - overdue.length }]);
    expect((await w.call("list_tasks", more[0].list_tasks)).total).toBe(150);
  });
});

const TEXTS = {
  English: "Retry the declined card once, and say beside the field what went wrong ",
  German: "Zahlungsdienstleisterschnittstelle überprüfen und Rückerstattungen freigeben ",
  Finnish: "Päivitä käyttöoikeuksien hallinta ja tarkista maksupalveluntarjoajan ",
  Russian: "Проверить отклонённые платежи и сообщить пользователю причину ",
  Chinese: "检查被拒绝的付款并在字段旁边告诉用户出了什么问题",
  Hindi: "अस्वीकृत भुगतान की जाँच करें और उपयोगकर्ता को कारण बताएं ",
  Amharic: "ውድቅ የተደረጉ ክፍያዎችን ያረጋግጡ እና ለተጠቃሚው ይንገሩ ",
  code: 'fix(api): `getUserProfile()` → "a\\b" in src/pay/v2_x.ts#L120 9f8e7d6c5b4a QxZ9kWj3Vb ',
  emoji: "🧑‍🚀🪼🫠🦩🧿🪻",
};

test.each(Object.entries(TEXTS))(
  "in %s, an overview stays under 1,000 tokens and 25 brief lines under 700",
  async (_, text) => {
    const w = await workspace();
    const long = (n, length) =>
      `${[...text.repeat(40)]
        .slice(n % 7, length)
        .join("")
        .trim()} ${n}`;
    await createMany(w, 200, (n) => ({
      title: long(n, 100),
      is_project: n < 30,
      priority: 1 + (n % 5),
      labels: long(n, 30),
      assignee: long(n % 40, 25),
      due: "2020-01-01",
    }));
    const task_ids = (from) => times(40, (n) => from + n);
    await w.call("update_tasks", { task_ids: task_ids(40), status: "waiting", note: long(1, 200) });
    await w.call("update_tasks", {
      task_ids: task_ids(80),
      status: "completed",
      note: long(2, 200),
    });
    for (const task_id of task_ids(120).slice(0, 10)) await w.call("claim_task", { task_id });

    expect.soft(await tokensOf(w, "overview", { since: "today" })).toBeLessThan(1000);
    for (const query of [{}, { status_filter: "waiting" }, { completed_since: "today" }])
      expect
        .soft(await tokensOf(w, "list_tasks", { ...query, brief: true }))
        .toBeLessThanOrEqual(700);
  },
);

describe("list_tasks", () => {
  test("gives one line a task, with the question of one that waits", async () => {
    const w = await busy();
    expect(await w.call("list_tasks", { brief: true, status_filter: "open" })).toMatchObject({
      tasks: [],
      lines: [
        "T-1 project p5: Launch (1/3 done)",
        "T-3 waiting: refunds (asks: Up to what sum?, for ana)",
        "T-4 in_progress: form (by ada)",
        "T-5 blocked: tax (for ana, due 2020-01-01, after T-4)",
      ],
    });
  });

  test.each([
    ["assignee", { none: 3, ana: 2 }],
    ["label", { none: 2, payments: 2, web: 1 }],
    ["project", { none: 2, "T-1": 3 }],
    ["priority", { 1: 4, 5: 1 }],
    ["status", { pending: 2, in_progress: 1, waiting: 1, completed: 1 }],
  ])("counts by %s", async (group_by, counts) => {
    const { groups } = await (await busy()).call("list_tasks", { group_by });
    expect(Object.fromEntries(groups.map(({ value, count }) => [value, count]))).toEqual(counts);
  });

  test("filters by holder, blocker, what is awaited, and time of change", async () => {
    const w = await busy();
    travel(60_000);
    await w.update(5, { priority: 2 });
    const found = async (query) => ids((await w.call("list_tasks", query)).tasks);
    expect(await found({ claimed_by: "Ada" })).toEqual(["T-4"]);
    expect(await found({ blocked: true })).toEqual(["T-5"]);
    expect(await found({ waiting_for: "answer" })).toEqual(["T-3"]);
    expect(await found({ updated_since: "now" })).toEqual(["T-5"]);
  });
});

test.each(ERAS)(
  "a %s client is led to overview and claim_task, and given the workspace's instructions",
  async (era) => {
    const w = await workspace();
    const body = { instructions: "Write in British English." };
    const { key } = await w.newKey("agents");
    expect((await http("PATCH", "/v1/instructions", { token: key, body })).status).toBe(403);
    await http("PATCH", "/v1/instructions", { token: w.key, body });
    const { client } = await connect(key, era);
    expect(client.getInstructions()).toMatch(
      /overview.*claim_task.*\n\nWrite in British English.$/s,
    );
  },
);
