// Docket's rules, written the slow and obvious way, for the store to be compared with.

const isOpen = (task) => task.status !== "completed" && task.status !== "cancelled";

export class Model {
  /** Tasks by number, and the lines of one document. */
  state = { tasks: new Map(), lines: [] };
  lastId = 0;
  /** The step at which each task was last given back. */
  givenBack = new Map();

  get tasks() {
    return [...this.state.tasks.values()];
  }

  task(id) {
    return this.state.tasks.get(id);
  }

  /** The task and its ancestors. */
  lineage(task) {
    return task ? [task, ...this.lineage(this.task(task.parent))] : [];
  }

  below(task) {
    return this.tasks.filter((other) => other !== task && this.lineage(other).includes(task));
  }

  blockersOver(task) {
    return this.lineage(task).flatMap(({ blockers }) => blockers.map((id) => this.task(id)));
  }

  isReady(task) {
    const openSubtask = this.tasks.some((other) => other.parent === task.id && isOpen(other));
    return task.status === "pending" && !openSubtask && !this.blockersOver(task).some(isOpen);
  }

  next() {
    const place = (task) => this.givenBack.get(task.id) ?? -1;
    return this.tasks
      .filter((task) => this.isReady(task))
      .sort((a, b) => place(a) - place(b) || b.priority - a.priority || a.id - b.id)[0];
  }

  /** Parking or closing a task forgets that it was given back, and undo does not recall it. */
  settle() {
    for (const { id, status } of this.tasks)
      if (status !== "pending" && status !== "in_progress") this.givenBack.delete(id);
  }

  /** Whether some task could never be finished, even if all were open. */
  hasCycle() {
    for (const task of this.tasks) {
      const seen = new Set();
      for (let at = task; at; at = this.task(at.parent)) {
        if (seen.has(at)) return true;
        seen.add(at);
      }
    }
    const done = new Set();
    const canFinish = (task) =>
      !done.has(task) &&
      [...this.blockersOver(task), ...this.below(task)].every((other) => done.has(other));
    for (let task = this.tasks.find(canFinish); task; task = this.tasks.find(canFinish))
      done.add(task);
    return done.size < this.tasks.length;
  }

  /** Applies a rule. Returns false, and changes nothing, if it is refused. */
  try(rule) {
    const before = structuredClone(this.state);
    if (rule() !== false && !this.hasCycle()) return true;
    this.state = before;
    return false;
  }

  create(fields) {
    const id = this.lastId + 1;
    const known = [fields.parent ?? [], fields.blockers].flat().every((other) => this.task(other));
    const task = { id, status: "pending", ...fields };
    const created = known && this.try(() => this.state.tasks.set(id, task));
    if (created) this.lastId = id;
    return created;
  }

  setStatus(task, status) {
    const affected = [task, ...(status === "cancelled" ? this.below(task).filter(isOpen) : [])];
    if (affected.some(({ claim }) => claim)) return false;
    for (const each of affected) each.status = status;
  }

  delete(task) {
    if (task.claim) return false;
    this.state.tasks.delete(task.id);
    for (const other of this.tasks) {
      if (other.parent === task.id) other.parent = task.parent;
      other.blockers = other.blockers.filter((id) => id !== task.id);
    }
  }

  /** The tasks as `list_tasks` shows them. */
  listing() {
    const name = (id) => id && `T-${id}`;
    return this.tasks
      .sort((a, b) => isOpen(b) - isOpen(a) || b.priority - a.priority || a.id - b.id)
      .map((task) => ({
        id: name(task.id),
        title: task.title,
        status: task.status,
        priority: task.priority,
        ready: this.isReady(task),
        parent_id: name(task.parent),
        blocked_by: [...new Set(task.blockers)].map(name).sort(),
        claimed: Boolean(task.claim),
      }));
  }
}
