import { expect, onTestFinished, test, vi } from "vitest";
import { http } from "../support/workspace.ts";

test.each([
  ["LOG_LEVEL", "loud", "must be one of debug"],
  ["PUBLIC_URL", "docket.example", "must be a URL"],
  ["PUBLIC_URL", "https://docket.example/tasks", "must have no path"],
  ["JWT_JWKS", '{"kty": "secret"', "must be a JSON key set"],
  ["JWT_CREATE_WORKSPACES", "yes please", "must be true or false"],
  ["FRAME_ANCESTORS", "app.acme.test", "must be origins"],
  ["FRAME_ANCESTORS", "https://app.acme.test/tasks", "must be origins"],
  ["FRAME_ANCESTORS", "https://a.acme.test https://b.acme.test", "must be origins"],
  ["FRAME_ANCESTORS", "https://a.acme.test;sandbox", "must be origins"],
  ["FRAME_ANCESTORS", "https://*.test", "must be origins"],
  ["FRAME_ANCESTORS", "https://a.acme.test, *", "must be origins"],
  ["VENDOR_GRANT_DAYS", "a week", "must be a number"],
])("a bad %s is named, and not quoted", async (setting, value, problem) => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const { status, body, text } = await http("GET", "/health", { vars: { [setting]: value } });
  expect([status, body.details]).toEqual([500, { setting }]);
  expect(body.detail).toContain(`${setting} ${problem}`);
  expect(`${logged.mock.calls}`).toContain(setting);
  expect(text + logged.mock.calls).not.toContain(value);
});

test("a setting may be empty, in any case, or of its own type under [vars]", async () => {
  const vars = {
    PUBLIC_URL: "",
    LOG_LEVEL: "ERROR",
    JWT_JWKS: { keys: [] },
    JWT_CREATE_WORKSPACES: true,
    OAUTH_CLIENT_DOCUMENTS: "False",
    VENDOR_GRANT_DAYS: 7,
  };
  expect((await http("GET", "/health", { vars })).status).toBe(200);
});
