import { expect, test } from "vitest";
import { oauthApp } from "../support/oauth.ts";
import { vendor } from "../support/vendor.ts";
import { fetchWith, http, ORIGIN, workspace } from "../support/workspace.ts";

const FRAME_ANCESTORS = "https://App.acme.test:443/, https://*.acme.test, http://localhost:3000";

const ancestorsOf = ({ headers }) =>
  /frame-ancestors ([^;]*)/.exec(headers.get("content-security-policy"))[1];

test("embedding is off until an origin is listed", async () => {
  const [w, { vars, mint }] = [await workspace(), await vendor()];
  for (const path of ["/embed", "/v1/embed/session"]) {
    const { status, body } = await http("GET", path, { vars, token: await mint(w.id) });
    expect([status, body.detail]).toEqual([404, expect.stringContaining("FRAME_ANCESTORS")]);
  }
});

test("the listed origins may frame the embedded board, and no other page", async () => {
  const options = { vars: { FRAME_ANCESTORS }, headers: { accept: "text/html" } };
  const board = await http("GET", "/embed", options);
  expect(ancestorsOf(board)).toBe(
    "https://app.acme.test https://*.acme.test http://localhost:3000",
  );
  expect(board.headers.get("set-cookie")).toBeNull();

  for (const path of ["/", "/w/acme/settings", "/sign-in", "/embed/more", "/authorize"])
    expect(ancestorsOf(await http("GET", path, options)), path).toBe("'none'");
});

test("the board takes a vendor's token of up to an hour, and nothing that lasts longer", async () => {
  const [w, trusted] = [await workspace(), await vendor()];
  const vars = { ...trusted.vars, FRAME_ANCESTORS };
  const show = (token) => http("GET", "/v1/embed/session", { vars, token });
  const lasting = (seconds) => trusted.mint(w.id, { exp: Math.floor(Date.now() / 1000) + seconds });

  const { body, headers } = await show(await lasting(3600));
  expect(body).toMatchObject({ id: "user_ana", scope: "write", workspace: { id: w.id } });
  expect(body.expires_in).toBeLessThanOrEqual(3600);
  expect(body.expires_in).toBeGreaterThan(3000);
  expect(headers.get("set-cookie")).toBeNull();

  const { access_token } = await oauthApp(ORIGIN, fetchWith(vars)).connect(w.key);
  for (const [token, why] of [
    [w.key, "This is a key"],
    [access_token, "an app's"],
    [await lasting(7200), "lasts too long"],
  ]) {
    const refused = await show(token);
    expect([refused.status, refused.body.details.reason]).toEqual([403, "long_lived"]);
    expect(refused.body.detail).toContain(why);
    expect(refused.text).not.toContain(token);
  }
});
