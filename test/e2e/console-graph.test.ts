import { expect, test } from "vitest";
import { consoleOf } from "../support/browser.ts";
import { createMany, times } from "../support/clients.ts";
import { until } from "../support/server.ts";

/** The same numbers below `limit` on every run. */
function randomNumbers(seed) {
  let state = seed;
  return (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
}

/** A project with some phases. A task may be blocked by earlier ones in any phase, and some are linked to nothing. */
function tangledPlan(title, size, seed) {
  const random = randomNumbers(seed);
  const phases = times(3, (n) => ({ ref: `phase${n}`, title: `Phase ${n}`, parent_id: "top" }));
  const steps = times(size - phases.length, (n) => ({
    ref: `step${n}`,
    title: `${title}, step ${n}`,
    parent_id: ["top", "phase0", "phase1", "phase2"][random(4)],
    blocked_by: [...new Set(times(n < 8 ? 0 : random(3), () => `step${random(n)}`))],
  }));
  return [{ ref: "top", title, is_project: true }, ...phases, ...steps];
}

const idsOf = (cards) =>
  cards.evaluateAll((all) => all.map(({ id }) => id.replace("node-", "")).sort());
const arrowsOf = (arrows) =>
  arrows.evaluateAll((all) => all.map(({ dataset }) => `${dataset.from}>${dataset.to}`).sort());

async function tasksUnder({ docket }, under) {
  const tasks = [];
  let cursor: string | undefined;
  do {
    const page = await docket.call("list_tasks", { under, limit: 200, cursor });
    tasks.push(...page.tasks);
    cursor = page.next_cursor;
  } while (cursor);
  return tasks;
}

/** Walks along every arrow as it is drawn, and names each that enters a card or misses its own, and cards that overlap. */
function geometryFaults(page) {
  return page.evaluate(() => {
    const cards = [...document.querySelectorAll(".node")].map((node) => ({
      id: node.id.replace("node-", ""),
      left: node.offsetLeft,
      top: node.offsetTop,
      right: node.offsetLeft + node.offsetWidth,
      bottom: node.offsetTop + node.offsetHeight,
    }));
    /** How far inside a card a point is. It is 0 on the edge, and negative outside. */
    const depth = ({ x, y }, card) =>
      Math.min(x - card.left, card.right - x, y - card.top, card.bottom - y);
    const faults = new Set();
    for (const arrow of document.querySelectorAll(".arrow")) {
      const { from, to } = arrow.dataset;
      const length = arrow.getTotalLength();
      for (const [id, at] of [
        [from, 0],
        [to, length],
      ]) {
        const card = cards.find((one) => one.id === id);
        if (Math.abs(depth(arrow.getPointAtLength(at), card)) > 1.5)
          faults.add(`${from}>${to} misses ${id}`);
      }
      for (let at = 0; at < length; at += 8) {
        const point = arrow.getPointAtLength(at);
        const crossed = cards.find((card) => depth(point, card) > 1.5);
        if (crossed) faults.add(`${from}>${to} crosses ${crossed.id}`);
      }
    }
    for (const [index, a] of cards.entries())
      for (const b of cards.slice(index + 1))
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
          faults.add(`${a.id} overlaps ${b.id}`);
    return [...faults];
  });
}

test("a project among 300 other tasks is drawn whole, and no arrow crosses a card", async () => {
  const c = await consoleOf();
  await createMany(c.agent, 300, (n) => ({ title: `Chore ${n}`, priority: 5 }));
  await c.enter();
  for (const [seed, size] of [20, 40, 40, 120].entries()) {
    const title = `Plan ${seed}`;
    await c.agent.call("create_tasks", { tasks: tangledPlan(title, size, seed + 1) });
    const tasks = await tasksUnder(c, title);
    const project = tasks[0].project_id;
    const ready = tasks.filter((task) => task.ready).map(({ id }) => id);
    const dependencies = tasks.flatMap(({ id, blocked_by }) =>
      blocked_by.map((by) => `${by}>${id}`),
    );
    expect(dependencies).not.toEqual([]);

    await c.page.goto(`${c.origin}/graph?under=${project}`);
    await c.page.getByText(`${size} tasks, ${ready.length} ready`).waitFor();
    expect(await idsOf(c.page.locator(".node"))).toEqual(
      [project, ...tasks.map(({ id }) => id)].sort(),
    );
    expect(await idsOf(c.page.locator(".node.ready"))).toEqual(ready.sort());
    expect(await arrowsOf(c.page.locator(".arrow"))).toEqual(dependencies.sort());
    expect(await geometryFaults(c.page), title).toEqual([]);
    if (process.env.SCREENSHOTS)
      await c.page.screenshot({ path: `${process.env.SCREENSHOTS}/tangle-${seed}.png` });
  }
});

test("the graph says how many tasks it left out, and draws them when asked", async () => {
  const c = await consoleOf();
  await createMany(c.agent, 520, (n) => ({ title: `Chore ${n}` }));
  await c.enter("/graph");
  const notice = c.page.getByText("Only 500 of 520 tasks are drawn");
  await notice.waitFor();
  expect(await c.page.locator(".node").count()).toBe(500);
  await c.button("Draw more").click();
  await notice.waitFor({ state: "detached" });
  expect(await c.page.locator(".node").count()).toBe(520);
});

test("a card names a blocker that it inherits from outside the project, and lights only its own links", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", {
    tasks: [
      { ref: "legal", title: "Sign the contract" },
      { ref: "top", title: "Launch", is_project: true },
      { ref: "build", title: "Build", parent_id: "top", blocked_by: ["legal"] },
      { ref: "api", title: "Write the API", parent_id: "build" },
      { title: "Write the client", parent_id: "build", blocked_by: ["api"] },
      { ref: "draft", title: "Draft the post", parent_id: "top" },
      { title: "Publish the post", parent_id: "top", blocked_by: ["draft"] },
    ],
  });
  await c.enter("/graph?under=T-2");
  const card = (id) => c.page.locator(`#node-${id}`);
  await card("T-4").getByText("Waits for T-1 through T-3").waitFor();
  await card("T-1").getByText("Not in selection").waitFor();
  await c.page.getByText("1 outside the selection").waitFor();
  expect(await geometryFaults(c.page)).toEqual([]);

  const lit = () => arrowsOf(c.page.locator(".arrow.lit"));
  await card("T-4").focus();
  await expect.poll(lit).toEqual(["T-1>T-3", "T-4>T-5"]);
  await card("T-7").hover();
  await expect.poll(lit).toEqual(["T-6>T-7"]);

  await c.agent.call("update_task", { task_id: 1, status: "completed" });
  await card("T-4").getByText("Ready").waitFor();
  expect(await arrowsOf(c.page.locator(".arrow.met"))).toEqual(["T-1>T-3"]);
});

test("the graph starts whole in its frame, zooms by button and key, and fits again", async () => {
  const c = await consoleOf();
  await c.agent.call("create_tasks", { tasks: tangledPlan("Plan", 40, 7) });
  await c.enter("/graph?under=T-1");
  const frame = c.region("Graph");
  const fits = () =>
    frame.evaluate((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight);
  const width = async () => (await c.page.locator("#node-T-10").boundingBox()).width;
  expect(await fits()).toBe(true);
  const fitted = await width();

  await c.button("Zoom in").click();
  await frame.press("+");
  expect((await width()) / fitted).toBeCloseTo(1.25 ** 2);
  expect(await fits()).toBe(false);

  // A change by an agent leaves the zoom as the person set it.
  await c.agent.call("update_task", { task_id: 10, title: "Renamed" });
  await until(() => c.link(/Renamed/).count());
  expect((await width()) / fitted).toBeCloseTo(1.25 ** 2);

  await c.button("Fit").click();
  expect(await width()).toBeCloseTo(fitted);
  await c.page.setViewportSize({ width: 390, height: 800 });
  await expect.poll(fits).toBe(true);
});
