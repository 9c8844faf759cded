import { taskAt } from "./backlog.ts";
import { type Requests, type Target, toolCall } from "./load.ts";

/** Of ten calls, in both eras: five gets, a list page, a search, two updates and a create. */
export function mixedCalls(target: Target, tasks: number): Requests {
  return (index) => {
    const n = 1 + ((index * 7919) % tasks);
    const task_id = `T-${n}`;
    const calls: Record<number, [string, object]> = {
      1: ["list_tasks", { ready: true }],
      3: ["update_task", { task_id, note: `Step ${index}` }],
      5: ["search", { query: `ref${n}x` }],
      7: ["create_task", taskAt(tasks + 1 + index)],
      9: ["update_task", { task_id, priority: 1 + ((index % 7) % 5) }],
    };
    const [name, args] = calls[index % 10] ?? ["get_task", { task_id }];
    return toolCall(target, index % 3 ? "2025" : "2026", name, args);
  };
}
