import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { listen, startServer } from "../support/server.ts";

test("doctor warns of a far workspace, and not of one that was only slow to wake", async () => {
  const { origin, admin } = await startServer();
  const { key } = await admin("POST", "", { id: "acme" });

  /** Runs doctor through a proxy that gives these times for its lists of tools, and then the last again. */
  async function doctor(...times) {
    const proxy = await listen(async (request, response) => {
      const { method, url } = request;
      const { host, connection, "content-length": length, ...headers } = request.headers;
      const body = method === "POST" ? await buffer(request) : undefined;
      const answer = await fetch(origin + url, { method, headers, body });
      const ms = url === "/v1/tools" && times.length > 1 ? times.shift() : times[0];
      response.writeHead(answer.status, {
        "content-type": answer.headers.get("content-type") ?? "",
        "server-timing": `cfL4;dur=900, workspace;dur=${ms}`,
      });
      response.end(await answer.text());
    });
    return cli({ DOCKET_URL: proxy, DOCKET_KEY: key }).run("doctor");
  }

  expect(await doctor(900, 400, 180.4, 250)).toMatchObject({
    code: 0,
    out: expect.stringMatching(
      /\nWARN +distance .* 180 ms.*\nFix: .*docket workspaces move <id> --location-hint <hint>/,
    ),
  });
  expect(await doctor(900, 400, 12)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/ok +call .*\n$/),
  });
});
