import { DurableObject } from "cloudflare:workers";

// What the three baselines share: one table in one object.

export class Tenant extends DurableObject {
  constructor(ctx: DurableObjectState, env: Cloudflare.Env) {
    super(ctx, env);
    ctx.storage.sql.exec(`CREATE TABLE IF NOT EXISTS tasks (
      id INTEGER PRIMARY KEY, title TEXT, status TEXT DEFAULT 'pending', priority INTEGER DEFAULT 1
    )`);
  }

  run(tool: string, args: { task_id?: string; title?: string }): object {
    const { sql } = this.ctx.storage;
    const id = Number(args.task_id?.slice(2) ?? 1);
    if (tool === "create_task")
      return {
        task: sql.exec("INSERT INTO tasks (title) VALUES (?) RETURNING *", args.title).one(),
      };
    if (tool === "update_task")
      return {
        task: sql
          .exec("UPDATE tasks SET priority = priority + 1 WHERE id = ? RETURNING *", id)
          .one(),
      };
    return { task: sql.exec("SELECT * FROM tasks WHERE id = ?", id).one() };
  }
}

export interface BaselineEnv {
  TENANTS: DurableObjectNamespace<Tenant>;
}

export async function runTool(env: BaselineEnv, tool: string, args: object) {
  const result = await env.TENANTS.getByName("bench").run(tool, args);
  return { content: [{ type: "text" as const, text: JSON.stringify(result) }] };
}
