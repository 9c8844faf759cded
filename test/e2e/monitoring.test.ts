import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { DocketClient } from "../../src/client/index.ts";
import { freePort, scratchFolder, startServer, until } from "../support/server.ts";

test("Prometheus scrapes a live server, and every query of the dashboard returns data", async () => {
  const { origin, admin } = await startServer({ METRICS_TOKEN: "scraper" });
  const docket = new DocketClient({
    url: origin,
    key: (await admin("POST", "", { id: "acme" })).key,
  });

  // The shipped configuration, but for the target, the token's file and a quicker pace.
  const folder = scratchFolder();
  const config = readFileSync("deploy/prometheus.yml", "utf8")
    .replace("docket:8780", new URL(origin).host)
    .replace("/run/secrets/metrics_token", `${folder}/token`)
    .replace("15s", "1s");
  writeFileSync(`${folder}/prometheus.yml`, config);
  writeFileSync(`${folder}/token`, "scraper");
  copyFileSync("deploy/alerts.yml", `${folder}/alerts.yml`);
  expect(
    execFileSync("promtool", ["check", "config", `${folder}/prometheus.yml`], { encoding: "utf8" }),
  ).toContain("5 rules found");

  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    `--config.file=${folder}/prometheus.yml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ];
  const prometheus = spawn("prometheus", flags, { stdio: "ignore" });
  onTestFinished(() => prometheus.kill() && once(prometheus, "exit"));
  const hasData = async (query) => {
    const response = await fetch(
      `http://${address}/api/v1/query?${new URLSearchParams({ query })}`,
    ).catch(() => {});
    return (
      response?.ok &&
      (await response.json()).data.result.some(({ value }) => Number.isFinite(Number(value[1])))
    );
  };

  const { panels } = JSON.parse(readFileSync("deploy/grafana/dashboard.json", "utf8"));
  const queries = panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr.replaceAll("$__rate_interval", "1m")),
  );
  const alerted = readFileSync("deploy/alerts.yml", "utf8").match(/docket_\w+/g);
  expect(queries).toHaveLength(8);
  for (const query of [...queries, ...alerted]) {
    await until(async () => (await docket.call("list_tasks", {})) && hasData(query));
  }

  const metrics = await (
    await fetch(`${origin}/metrics`, { headers: { authorization: "Bearer scraper" } })
  ).text();
  expect(execFileSync("promtool", ["check", "metrics"], { input: metrics, encoding: "utf8" })).toBe(
    "",
  );
});
