import { createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished, test, vi } from "vitest";
import worker from "../../src/index.ts";
import { times } from "../support/clients.ts";
import { travel } from "../support/workspace.ts";

// test/e2e/faults.test.ts has a full disk.

/** Asks one isolate, to which the runtime gives the same `env` each time. */
function isolate(colo, vars) {
  const own = { ...env, ...vars };
  const request = () => new Request("http://localhost/health", { cf: { colo } });
  const ask = async () => (await worker.fetch(request(), own, createExecutionContext())).status;
  return async (count) => [...new Set(await Promise.all(times(count, ask)))];
}

test("a flood of health checks makes one call in five seconds, to an object of that data centre", async () => {
  travel(0);
  const [directory, metrics] = [vi.spyOn(env.DIRECTORY, "get"), vi.spyOn(env.METRICS, "get")];
  onTestFinished(() => vi.restoreAllMocks());
  const called = () =>
    metrics.mock.calls.map(([id]) => id.name).filter((name) => name !== "metrics");

  const [sydney, paris] = [isolate("SYD"), isolate("CDG")];
  expect([await sydney(200), await sydney(200), await paris(200)]).toEqual([[200], [200], [200]]);
  expect(called()).toEqual(["health SYD", "health CDG"]);
  travel(5000);
  await sydney(200);
  expect(called()).toHaveLength(3);
  expect(directory).not.toHaveBeenCalled();
});

test("a check that fails is shared too, and is logged once", async () => {
  travel(0);
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  expect(await isolate("SYD", { METRICS: undefined })(50)).toEqual([503]);
  expect(logged.mock.calls.filter(([line]) => line.includes('"unhealthy"'))).toHaveLength(1);
});
