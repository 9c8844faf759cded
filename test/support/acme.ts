import {
  createDocket,
  edgeTool,
  Refusal,
  readTool,
  writeTool,
  z,
} from "../../src/library/index.ts";

const declared = (name) => ({ name, title: name, description: `The vendor's ${name}.` });

/** Tests replace these to see, or to change, what the vendor's hooks do. */
export const hooks = { authorize(_request) {}, async outside() {} };

const tools = [
  writeTool({
    ...declared("file_ticket"),
    input: {
      customer: z.string().min(2),
      title: z.string(),
      seats: z.int().default(1),
      parent_id: z.string().optional(),
    },
    output: { task_id: z.string() },
    run({ sql, call }, { customer, title, seats, parent_id }) {
      sql.run("INSERT INTO app_tickets VALUES (?, ?)", customer, seats);
      const { task } = call("create_task", { title, parent_id });
      if (seats > 50) throw new Refusal("limit_exceeded", "At most 50 seats.", { most: 50 });
      return { task_id: seats === 13 ? 13 : task.id };
    },
  }),
  readTool({
    ...declared("count_seats"),
    input: { also: z.string().optional() },
    output: { seats: z.int(), tasks: z.int() },
    run({ sql, call }, { also }) {
      if (also) call(also, { title: "From a read" });
      return {
        seats: sql.number("SELECT total(seats) FROM app_tickets"),
        tasks: call("list_tasks").total,
      };
    },
  }),
  writeTool({
    ...declared("clear_tickets"),
    scope: "admin",
    input: {},
    output: {},
    run({ sql }) {
      sql.run("DELETE FROM app_tickets");
      return {};
    },
  }),
  edgeTool({
    ...declared("whoami"),
    scope: "read",
    input: { also: z.string().optional() },
    output: {
      name: z.string(),
      subject: z.string().optional(),
      workspace: z.string(),
      region: z.string(),
    },
    async run({ actor, workspace, env, call }, { also }) {
      if (also) await call(also, { title: "From a read" });
      return { name: actor.name, subject: actor.subject, workspace, region: env.REGION };
    },
  }),
  edgeTool({
    ...declared("sync_tickets"),
    scope: "write",
    input: {},
    output: { ids: z.array(z.string()) },
    async run({ call }) {
      const first = await call("file_ticket", { customer: "one", title: "First" });
      await hooks.outside();
      const second = await call("create_task", { title: "Second" });
      return { ids: [first.task_id, second.task.id] };
    },
  }),
];

export const OPTIONS = {
  name: "Acme <Tasks>",
  logo: "https://cdn.acme.example/logo.svg",
  accent: "#0a7d55",
  instructions: "File tickets with file_ticket.",
  basePath: "/apps/docket",
  tools,
  migrations: [
    "CREATE TABLE app_tickets (customer TEXT) STRICT;\n",
    "ALTER TABLE app_tickets ADD seats INTEGER",
  ],
  createWorkspaces: true,
  async authenticate({ headers }) {
    const user =
      /^Acme (.*)/.exec(headers.get("authorization"))?.[1] ??
      /acme=([^;]*)/.exec(headers.get("cookie"))?.[1];
    if (!user) return undefined;
    const [workspace, subject, scope = "write"] = user.split(":");
    return { workspace, subject, name: `User ${subject}`, scope };
  },
  authorize: (request) => hooks.authorize(request),
};

export const acme = createDocket(OPTIONS);
