// A vendor's backend in miniature: it provisions a customer, mints a token, calls a tool and receives
// the webhook. Start Docket so that it trusts this vendor, then run it:
//
//   npm start -- --var JWT_ISSUER:https://vendor.example --var JWT_AUDIENCE:docket \
//     --var JWT_JWKS_URL:http://127.0.0.1:8790/jwks.json
//   npx node --env-file=.dev.vars examples/vendor.ts
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { Webhook } from "standardwebhooks";

const { DOCKET_URL = "http://localhost:8780", ADMIN_TOKEN, PORT = "8790" } = process.env;
if (!ADMIN_TOKEN) throw new Error("Set ADMIN_TOKEN, or run with --env-file=.dev.vars.");

async function docket(method: string, path: string, token: string, body?: object) {
  const headers = { authorization: `Bearer ${token}`, "idempotency-key": crypto.randomUUID() };
  const response = await fetch(DOCKET_URL + path, { method, headers, body: JSON.stringify(body) });
  const answer = JSON.parse(await response.text());
  if (!response.ok) throw new Error(`${answer.code}: ${answer.detail}`);
  return answer;
}

// A real vendor keeps its signing key. Docket only ever sees the public half.
const { publicKey, privateKey } = await generateKeyPair("ES256");
const jwk = { ...(await exportJWK(publicKey)), kid: crypto.randomUUID() };

const delivery = Promise.withResolvers<{ body: string; headers: Record<string, string> }>();
const server = createServer(async (request, response) => {
  if (request.url === "/jwks.json") return response.end(JSON.stringify({ keys: [jwk] }));
  const headers = Object.fromEntries(
    Object.entries(request.headers).map(([name, value]) => [name, `${value}`]),
  );
  delivery.resolve({ body: await text(request), headers });
  response.end();
});
await once(server.listen(Number(PORT), "127.0.0.1"), "listening");

const id = `customer-${Date.now()}`;
const workspace = `/admin/v1/workspaces/${id}`;
await docket("POST", "/admin/v1/workspaces", ADMIN_TOKEN, { id });
const { secret } = await docket("POST", `${workspace}/webhooks`, ADMIN_TOKEN, {
  url: `http://127.0.0.1:${PORT}/hooks`,
});
console.log("Provisioned a workspace with a webhook");

const token = await new SignJWT({ workspace: id, scope: "write", name: "A customer" })
  .setProtectedHeader({ alg: "ES256", kid: jwk.kid })
  .setIssuer("https://vendor.example")
  .setAudience("docket")
  .setSubject("user-42")
  .setIssuedAt()
  .setExpirationTime("10 minutes")
  .sign(privateKey);
const { task } = await docket("POST", "/v1/tools/create_task", token, { title: "Try Docket" });
console.log(`Created ${task.id} with a JWT`);

const { body, headers } = await delivery.promise;
new Webhook(secret).verify(body, headers);
const [change] = JSON.parse(body).data.changes;
console.log(`Verified the webhook: ${change.actor.name} ${change.action} ${change.target}`);

await docket("DELETE", workspace, ADMIN_TOKEN);
server.close();
