import { text } from "node:stream/consumers";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { times } from "../support/clients.ts";
import { ADMIN, freePort, listen, runExample, startServer, until } from "../support/server.ts";

async function hooked(handler) {
  const server = await startServer();
  const { key } = await server.admin("POST", "", { id: "acme" });
  const { secret } = await server.admin("POST", "/acme/webhooks", { url: await listen(handler) });
  const headers = { authorization: `Bearer ${key}`, connection: "close" };
  return {
    ...server,
    secret,
    status: async () => (await server.admin("GET", "/acme/webhooks")).webhooks[0],
    create: () =>
      fetch(`${server.origin}/v1/tools/create_task`, {
        method: "POST",
        headers,
        body: '{"title":"x"}',
      }),
  };
}

test("a receiver that fails and recovers loses no webhook, across a restart of the server", async () => {
  const received = [];
  let mood = "erring";
  const w = await hooked(async (request, response) => {
    const body = await text(request);
    if (mood === "erring") return response.writeHead(500).end();
    if (mood === "dropping") return response.destroy();
    received.push(new Webhook(w.secret).verify(body, request.headers).data.changes[0].target);
    response.end();
  });

  for (let n = 0; n < 5; n++) await w.create();
  await until(async () => (await w.status()).last_error === "HTTP 500");
  mood = "dropping";
  await until(async () => (await w.status()).last_error === "The connection failed");
  await w.restart();
  mood = "well";
  // Nothing calls the workspace now: only its alarm can bring these.
  await until(() => received.length >= 5);
  await w.create();
  await until(async () => (await w.status()).pending === 0);
  expect(received).toEqual(times(6, (n) => `T-${n + 1}`));
});

test("tool calls are answered while a receiver hangs, and a redirect is not followed", async () => {
  const requests = [];
  const w = await hooked((request, response) => requests.push({ url: request.url, response }));
  await w.create();
  await until(() => requests.length === 1);
  for (let n = 0; n < 10; n++) expect((await w.create()).status).toBe(200);
  expect(await w.status()).toMatchObject({ pending: 11, failures: 0 });

  await until(async () => (await w.status()).last_error === "No answer within 15 seconds");
  await until(() => requests.length === 2);
  requests[1].response.writeHead(307, { location: "/elsewhere" }).end();
  await until(() => requests.length === 3);
  expect(requests.map(({ url }) => url)).toEqual(["/", "/", "/"]);
});

test("the OpenAPI document is valid, and describes each tool", async () => {
  const { origin } = await startServer();
  const document = await (await fetch(`${origin}/v1/openapi.json`)).json();
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  const { requestBody } = document.paths["/v1/tools/create_task"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["title"]);
  const { parameters } = document.paths["/v1/import"].post;
  expect(parameters.map(({ name }) => name)).toContain("Idempotency-Key");
  expect(Object.keys(document.paths["/admin/v1/workspaces/{id}"])).toEqual([
    "get",
    "patch",
    "delete",
  ]);
});

test("the vendor example provisions, calls with a JWT and verifies a webhook", async () => {
  const PORT = await freePort();
  const JWT_JWKS_URL = `http://127.0.0.1:${PORT}/jwks.json`;
  const { origin } = await startServer({
    JWT_ISSUER: "https://vendor.example",
    JWT_AUDIENCE: "docket",
    JWT_JWKS_URL,
  });
  const output = await runExample("vendor.ts", { DOCKET_URL: origin, ADMIN_TOKEN: ADMIN, PORT });
  expect(output).toContain("Verified the webhook: A customer created T-1");
});

test("counts reach the metrics object by themselves, and outlast a restart", async () => {
  const w = await hooked((_, response) => response.end());
  await w.create();
  // A scrape would send them at once, so the test waits out the interval instead.
  await new Promise((resolve) => setTimeout(resolve, 8000));
  await w.restart();
  const metrics = await fetch(`${w.origin}/metrics`, {
    headers: { authorization: `Bearer ${ADMIN}` },
  });
  expect(await metrics.text()).toContain(
    'docket_tool_calls_total{tool="create_task",outcome="ok"} 1',
  );
});
