import { createDocket, edgeTool, Refusal, readTool, writeTool, z } from "docket-mcp/worker";

// This runs in the workspace. The task and the row are stored together, or not at all.
const fileTicket = writeTool({
  name: "file_ticket",
  title: "File a ticket",
  description: "Create a task for a customer's ticket.",
  input: { customer: z.string().min(1), title: z.string() },
  output: { task_id: z.string() },
  destructive: false,
  run({ sql, call }, { customer, title }) {
    const { task } = call("create_task", { title, labels: ["ticket"] });
    sql.run("INSERT INTO app_tickets (task_id, customer) VALUES (?, ?)", task.id, customer);
    return { task_id: task.id };
  },
});

const listTickets = readTool({
  name: "list_tickets",
  title: "List tickets",
  description: "List the ids of the tasks for a customer's latest 100 tickets.",
  input: { customer: z.string() },
  output: { task_ids: z.array(z.string()) },
  run({ sql }, { customer }) {
    const query =
      "SELECT task_id FROM app_tickets WHERE customer = ? ORDER BY rowid DESC LIMIT 100";
    return { task_ids: sql.column<string>(query, customer) };
  },
});

// This runs in the Worker, so it could also await your own services.
const whoami = edgeTool({
  name: "whoami",
  title: "Who am I",
  description: "Say who you are signed in as, and in which workspace.",
  scope: "read",
  input: {},
  output: { name: z.string(), workspace: z.string() },
  run: async ({ actor, workspace }) => ({ name: actor.name, workspace }),
});

const docket = createDocket({
  name: "My Docket",
  tools: [fileTicket, listTickets, whoami],
  // Each entry runs once in each workspace. Add new ones at the end, and never edit an old one.
  migrations: [
    `CREATE TABLE app_tickets (task_id TEXT NOT NULL, customer TEXT NOT NULL) STRICT;
     CREATE INDEX app_tickets_by_customer ON app_tickets (customer)`,
  ],
  authorize({ actor, tool }) {
    if (tool === "delete_document" && actor.scope !== "admin")
      throw new Refusal("forbidden", "Only an admin can delete documents here.");
  },
});

export const { Workspace, Directory, Metrics, Throttle, Account } = docket.objects;
export default { fetch: docket.fetch };
