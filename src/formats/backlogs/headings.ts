/** What people call each field, best first. Letter case, spaces and punctuation are ignored. */
export const HEADINGS = {
  id: "id, task id, key, issue key, issue id, ticket id, card id, item id, number, no, #, ref",
  title:
    "title, task name, task title, summary, subject, task, card name, item name, name, content, action item, to do, item, issue, ticket, story, action, activity, titel, titre, título, aufgabe, tâche, tarea",
  description:
    "description, task description, card description, details, body, desc, beschreibung, descripción",
  status: "status, state, progress, stage, done, complete, statut, estado",
  priority: "priority, prio, importance, urgency, priorität, priorité, prioridad",
  labels: "labels, label, tags, tag, categories, category",
  assignee: "assignee, assigned to, assignees, assigned, owner, responsible, who",
  due: "due, due date, due at, due on, due by, deadline, target date, end date, fällig, échéance",
  parent: "parent id, parent, parent task, parent issue, subtask of",
  blocked_by: "blocked by, depends on, dependencies, blockers, predecessors",
  blocks: "blocks, blocking",
  docs: "docs",
  created_at: "created at, created, created on, created date, date created",
  updated_at: "updated at, updated, updated on, last updated, last modified, modified",
  completed_at:
    "completed at, completed on, completed date, date completed, completion date, closed at",
  /** Either a tick or a date. */
  completed: "completed, closed, resolved",
  notes: "notes, note, comments, comment, remarks",
};
