import { expect, test } from "vitest";
import { connectTo, ERAS } from "../support/clients.ts";
import { runExample, startServer, until } from "../support/server.ts";

test("the example's workers finish their plan in order, though one crashes", async () => {
  const { origin, admin } = await startServer();
  const { key } = await admin("POST", "", { id: "example" });
  const output = await runExample("workers.ts", { DOCKET_URL: origin, DOCKET_KEY: key });
  expect(
    output
      .replace(/^(bea|cy) /gm, "")
      .replace(/API|UI/g, "…")
      .trim()
      .split("\n"),
  ).toEqual([
    'ada crashed holding "Design the schema"',
    'completed "Design the schema"',
    'completed "Build the …"',
    'completed "Build the …"',
    'completed "Write the guide"',
    'completed "Release"',
  ]);
});

test("the example of review finishes its plan, with one rejection on the way", async () => {
  const { origin, admin } = await startServer();
  const { key } = await admin("POST", "", { id: "example" });
  const output = await runExample("review.ts", { DOCKET_URL: origin, DOCKET_KEY: key });
  expect(output.match(/rex approved/g)).toHaveLength(5);
  expect(output).toMatch(
    /rex rejected "Build the API".*rex approved "Build the API".*submitted "Write the guide"/s,
  );
});

test.each(ERAS)(
  "over a real socket, a %s client hears updates, and leaving frees its stream",
  async (era) => {
    const { origin, admin } = await startServer();
    const { key } = await admin("POST", "", { id: "live" });
    const uri = "docket://tasks/T-1";
    const writer = await connectTo(origin, key);
    await writer.call("create_task", { title: "Watched" });

    // More clients, one after another, than a credential may have streams.
    for (let visit = 0; visit < 55; visit++) {
      const { client } = await connectTo(origin, key, era);
      const heard = [];
      client.fallbackNotificationHandler = async ({ params }) => heard.push(params?.uri);
      await (era === "2025"
        ? client.subscribeResource({ uri })
        : client.listen({ resourceSubscriptions: [uri] }));
      await until(
        async () =>
          (await writer.call("update_task", { task_id: 1, note: "Again" })) && heard.length,
      );
      expect(heard[0]).toBe(uri);
      await client.close();
    }
  },
);
