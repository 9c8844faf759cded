import { hasBody } from "../../src/edge/route.ts";
import { ROUTES } from "../../src/edge/routes.ts";
import { TOOLS } from "../../src/tools/catalogue.ts";
import { toJsonSchema } from "../../src/tools/json-schema.ts";
import { manifestOf } from "../../src/tools/manifest.ts";
import { fuzz } from "../support/fuzz.ts";
import { routeRequests } from "../support/fuzz-routes.ts";
import { sweep } from "../support/fuzz-sweep.ts";
import { asQuery, asSegment } from "../support/fuzz-values.ts";

// Every argument of every tool, and every route with each of its options, is sent in a request that gets
// past validation, and is then bent. If a new one fails here, give it likely values in support/fuzz.ts,
// or what it needs beside it below or in support/fuzz-routes.ts.

/** What a tool or one of its arguments is valid only together with. */
const COMPANIONS = {
  "update_task ask": { status: "waiting", note: "Which?" },
  "update_task evidence": { task_id: "T-7", status: "completed", evidence: ["Paid"] },
  "update_task verdict": { task_id: "T-8", note: "Why?" },
  "update_task interrupt": { task_id: "T-4", note: "Stop" },
  "update_task with_subtasks": { status: "pending" },
  "update_task status": { note: "Why?" },
  update_task: { note: "A note" },
  update_tasks: { note: "A note" },
  "undo of_claim": {},
  "undo actor": { since: "today", dry_run: true },
  "undo since": { actor: "alice", dry_run: true },
  "undo credential": { actor: "alice", since: "today", dry_run: true },
  undo: { change_ids: [3] },
  "claim_task wait_seconds": { wait_seconds: 0 },
};

const REFUSED_AS_INVALID = /"code":"(invalid_argument|limit_exceeded)"/;

fuzz("each argument of each tool", TOOLS.length, ({ w, d, probe }) => async (index) => {
  const tool = TOOLS[index];
  async function send(input, argument, bend = (whole) => whole) {
    const companions = COMPANIONS[`${tool.name} ${argument}`] ?? COMPANIONS[tool.name];
    const args = bend({ ...input, ...companions });
    // A wait is not a hang, but it is as slow as one.
    if (args?.wait_seconds > 1 && args.wait_seconds <= 25) args.wait_seconds = 1;
    const body = JSON.stringify(args);
    const { text } = await probe.send("POST", `/v1/tools/${tool.name}`, { token: w.key, body });
    return REFUSED_AS_INVALID.test(text) ? text : undefined;
  }
  const schema = manifestOf(tool).inputSchema;
  for (const [missed, refusal] of await sweep({ name: tool.name, schema, send }, d, w.known))
    probe.note(`${missed} was never valid`, refusal);
});

/** What a local runtime must refuse, however it is sent. */
const NEVER_ACCEPTED = [
  // Only Cloudflare's network has jurisdictions and point-in-time recovery.
  "POST /admin/v1/workspaces jurisdiction",
  "POST /admin/v1/workspaces/:id/restore at",
];

fuzz("each route, and each of its options", ROUTES.length, async ({ w, d, probe, web }) => {
  const { requestFor, tidy } = await routeRequests(w, web);
  const oddSegment = () => (d.oneIn(3) ? d.pick(["%", "%ff", "%00", "%2F"]) : asSegment(d.text()));

  return async (index) => {
    const route = ROUTES[index];
    const name = `${route.method} ${route.path}`;
    async function send(generated, argument, bend) {
      const request = await requestFor(route, argument);
      const whole = { ...generated, ...request.input };
      const input = bend ? bend(whole) : whole;
      const bendsPath = bend && !argument;
      const path =
        request.path ??
        route.path.replace(/:(\w+)(\{.*\})?/g, (_, parameter) =>
          bendsPath && d.oneIn(2) ? oddSegment() : request.parameters[parameter],
        );

      let { headers, body } = request;
      if (request.form) {
        headers = { ...headers, "content-type": "application/x-www-form-urlencoded" };
        body = `${asQuery(input)}`;
      }
      if (hasBody(route)) body ??= JSON.stringify(input);
      const url = hasBody(route) ? path : `${path}?${asQuery(input)}`;
      const reply = await probe.send(route.method, url, { ...request, headers, body });
      await tidy(route, request, reply);
      return reply.status < 400 ? undefined : reply.text;
    }
    const schema = route.input ? toJsonSchema(route.input, "input") : { properties: {} };
    const missed = await sweep({ name, schema, send }, d, w.known);
    for (const excused of NEVER_ACCEPTED) missed.delete(excused);
    for (const [what, refusal] of missed) probe.note(`${what} was never accepted`, refusal);
  };
});
