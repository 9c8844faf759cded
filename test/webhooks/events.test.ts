import { runDurableObjectAlarm } from "cloudflare:test";
import { expect, onTestFinished, test, vi } from "vitest";
import { MINUTE } from "../../src/model/limits.ts";
import { member } from "../support/people.ts";
import { reviewing } from "../support/reviewing.ts";
import { admin, eventually, travel } from "../support/workspace.ts";

/** Registers an endpoint, and returns a function that gives all that it has been sent. */
async function endpoint(w, options) {
  const url = `https://hooks.example/${w.id}`;
  const bodies = [];
  const web = vi.spyOn(globalThis, "fetch").mockImplementation(async (to, init) => {
    if (to === url) bodies.push(JSON.parse(init.body));
    return new Response();
  });
  await admin("POST", `/${w.id}/webhooks`, { url, ...options });
  onTestFinished(() => admin("DELETE", `/${w.id}`).then(() => web.mockRestore()));
  return (count) =>
    eventually(async () => {
      await runDurableObjectAlarm(w.stub());
      const [{ pending }] = (await admin("GET", `/${w.id}/webhooks`)).body.webhooks;
      expect([pending, bodies.length]).toEqual([0, count]);
      return bodies;
    });
}

test("an endpoint with events is sent each of those once, and no other change", async () => {
  const { w, ada, rex, submit } = await reviewing();
  await member(w, "Ana");
  const sent = await endpoint(w, {
    events: ["question", "review", "mention", "stalled", "outdated"],
  });
  await ada.update(2, { status: "waiting", note: "Which cards?", ask: "Ana" });
  await w.call("update_task", { task_id: 2, status: "pending", note: "Visa, says @Ana." });
  await submit({ note: "Works." });
  await rex.update(2, { verdict: "approve" });
  await w.call("edit_document", { doc_id: "spec.md", old_str: "at once", new_str: "later" });
  for (let lapse = 0; lapse < 3; lapse++) {
    await ada.call("claim_task", { lease_seconds: 30 });
    travel(MINUTE);
  }
  expect((await sent(5)).flatMap(({ data }) => data.events)).toMatchObject([
    {
      kind: "question",
      task_id: "T-2",
      by: "ada",
      to: ["Ana"],
      text: "Which cards?",
      url: `http://localhost/w/${w.id}/tasks/T-2`,
    },
    { kind: "mention", to: ["Ana"] },
    { kind: "review", text: "Works." },
    { kind: "outdated", task_id: "T-2" },
    { kind: "stalled", task_id: "T-3" },
  ]);
});

test("in a Slack message, users' text stays text", async () => {
  const { w, ada, submit } = await reviewing();
  const sent = await endpoint(w, { format: "slack", events: ["question"] });
  await submit();
  await ada.update(3, {
    title: "<!channel> *now*",
    status: "waiting",
    note: "See <https://a.example|this> & tell @everyone",
    agent: "<@U1>",
  });
  const [{ text, mrkdwn }] = await sent(1);
  expect(mrkdwn).toBe(false);
  expect(text.split("\n")).toEqual([
    "Question from &lt;@U1&gt; (via ada): T-3 &lt;!channel&gt; *now*",
    "See &lt;https://a.example|this&gt; &amp; tell @\u2060everyone",
    `http://localhost/w/${w.id}/tasks/T-3`,
  ]);
});
