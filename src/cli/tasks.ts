import type { Command } from "commander";
import type { ToolResult } from "../client/client.ts";
import { byline } from "../model/author.ts";
import { collect, examples, gather, show, wholeNumber } from "./command.ts";
import { clientOf } from "./settings.ts";
import { oneLine, print, printTable, warn, when } from "./terminal.ts";

type Row = ToolResult<"list_tasks">["tasks"][number];
type Detail = ToolResult<"get_task">["task"];

function stateOf(task: Row): string {
  if (task.stalled) return "stalled";
  if (task.outdated) return "outdated";
  return task.status === "pending" && !task.ready ? "blocked" : task.status;
}

function holderOf({ claimed_by, claimed_by_credential }: Row): string | undefined {
  return claimed_by && byline(claimed_by, claimed_by_credential);
}

function printTask(task: Detail): void {
  const facts = {
    Status: `${stateOf(task)}, priority ${task.priority}, version ${task.version}`,
    "Held by": task.claimed_by && `${holderOf(task)} until ${when(task.lease_expires_at)}`,
    "Done by": task.completed_by && byline(task.completed_by, task.completed_by_credential),
    Assignee: task.assignee,
    Due: task.due,
    Labels: task.labels.join(", "),
    Parent: task.parent_id,
    "Blocked by": task.blocked_by.join(", "),
    Blocks: task.blocks.join(", "),
    Subtasks: task.subtasks.map(({ id }) => id).join(", "),
    Documents: task.docs.join(", "),
  };
  print(`${task.id}  ${task.title}`);
  for (const [name, value] of Object.entries(facts))
    if (value) print(`${name.padEnd(12)}${oneLine(value)}`);
  if (task.description) print(`\n${task.description}`);
  for (const { doc, diff } of task.doc_changes)
    print(
      `\n${doc} has changed since ${task.outdated ? "it was completed" : "the claim"}:\n${diff}`,
    );
  for (const note of task.notes) {
    const told = note.told_at ? `, told to its holder ${when(note.told_at)}` : "";
    print(`\n${byline(note.by, note.credential)}, ${when(note.at)}${told}`, "dim");
    print(note.text);
  }
}

/** All the pages of a task, as one. */
async function wholeTask(command: Command, task_id: string): Promise<Detail | undefined> {
  const [first, ...rest] = await gather(clientOf(command).pages("get_task", { task_id }));
  const whole = first?.task;
  if (!whole) return undefined;
  for (const { task } of rest) {
    if (task.description) whole.description += task.description;
    const [oldest] = whole.notes;
    if (oldest?.cut) {
      const continued = task.notes.pop();
      Object.assign(oldest, { text: oldest.text + continued?.text, cut: continued?.cut });
    }
    whole.notes.unshift(...task.notes);
  }
  return { ...whole, description_cut: undefined };
}

function printWrite(result: ToolResult<"update_task">): void {
  const { task, change, unblocked = [], notice } = result;
  print(`${task.id}  ${stateOf(task)}  ${task.title}${change ? `  (change ${change})` : ""}`);
  for (const { id, title } of unblocked) print(`Now ready: ${id}  ${title}`);
  for (const { by, text, interrupt } of result.updates ?? [])
    print(`${interrupt ? "Interrupt from" : "From"} ${by}: ${text}`);
  if (notice) warn(notice);
}

function withFields(command: Command): Command {
  return command
    .option("-d, --description <text>")
    .option(
      "-p, --priority <level>",
      "1 to 5, where 5 is the most urgent, or low, medium, high, urgent",
    )
    .option("-l, --label <label>", "add a label; can be repeated", collect)
    .option("-a, --assignee <name>")
    .option("--due <date>", "YYYY-MM-DD or an ISO date-time")
    .option("--parent <id>")
    .option("--blocked-by <id>", "can be repeated", collect)
    .option("--doc <link>", "link spec.md or spec.md#Heading; can be repeated", collect)
    .option("--agent <name>", "your name, if you share the key");
}

function withEnding(command: Command): Command {
  return command
    .option("-m, --note <text>", "add a note")
    .option("--interrupt", "the task's holder cannot complete it until shown the note")
    .option("--claim <token>", "your claim on the task")
    .option("--accept-doc-changes", "accept the changes to its spec that you were shown")
    .option("--force", "override someone else's claim");
}

async function update(task_id: string, options: ReturnType<Command["opts"]>, command: Command) {
  const { label, blockedBy, doc, parent, removeLabel, acceptDocChanges, withSubtasks, ...same } =
    options;
  const lists = {
    add_labels: label,
    remove_labels: removeLabel,
    add_blocked_by: blockedBy,
    add_docs: doc,
  };
  const args = {
    ...same,
    ...lists,
    task_id,
    parent_id: parent,
    accept_doc_changes: acceptDocChanges,
    with_subtasks: withSubtasks,
  };
  show(command, await clientOf(command).call("update_task", args), printWrite);
}

export function addTaskCommands(program: Command): void {
  const tasks = program
    .command("tasks")
    .description("list, show and change tasks")
    .addHelpText(
      "after",
      examples(
        "docket tasks --due-before now",
        'docket tasks add "Ship the beta" -p urgent --due 2027-01-15',
        'docket tasks done T-12 -m "Released"',
      ),
    );

  tasks
    .command("list", { isDefault: true })
    .description("list tasks, most urgent first")
    .option("-s, --status <status>", "a status, open or all", "open")
    .option("-l, --label <label>")
    .option("-a, --assignee <name>", "a name, me or none")
    .option("--parent <id>")
    .option("--ready", "only what can be started now")
    .option("--doc <link>", "only those that follow spec.md or spec.md#Heading")
    .option("--outdated", "only completed tasks whose linked text has changed since")
    .option("--trash", "only deleted tasks")
    .option("--due-before <time>", "an ISO time, now, today, next_week…")
    .option("--sort <order>", "priority, due, created or updated")
    .option("-n, --limit <count>", "show no more than this many", wholeNumber)
    .action(async ({ status, parent, dueBefore, limit, ...same }, command) => {
      const isAnyStatus =
        status === "all" ||
        ((same.outdated || same.trash) && command.getOptionValueSource("status") === "default");
      const query = {
        ...same,
        status_filter: isAnyStatus ? undefined : status,
        parent_id: parent,
        due_before: dueBefore,
      };
      show(command, { tasks: await gather(clientOf(command).tasks(query), limit) }, (result) =>
        printTable(result.tasks, {
          id: (task) => task.id,
          pri: (task) => task.priority,
          status: stateOf,
          who: (task) => holderOf(task) ?? task.assignee,
          due: (task) => task.due?.slice(0, 10),
          title: (task) => task.title,
        }),
      );
    });

  tasks
    .command("show <id>")
    .description("show a task with all its notes")
    .action(async (id, _, command) =>
      show(command, { task: await wholeTask(command, id) }, ({ task }) => task && printTask(task)),
    );

  withFields(tasks.command("add <title>").description("create a task")).action(
    async (title, { label, blockedBy, doc, parent, ...same }, command) => {
      const args = {
        ...same,
        title,
        labels: label,
        blocked_by: blockedBy,
        docs: doc,
        parent_id: parent,
      };
      const result = await clientOf(command).call("create_task", args);
      show(command, result, printWrite);
      for (const { id } of result.possible_duplicates ?? [])
        warn(`${id} is open and has the same title.`);
    },
  );

  withEnding(withFields(tasks.command("update <id>").description("change a task")))
    .option("-t, --title <title>")
    .option("-s, --status <status>")
    .option("--with-subtasks", "also reopen the subtasks that were cancelled with it")
    .option("--remove-label <label>", "can be repeated", collect)
    .option("--clear <field>", "empty a field; can be repeated", collect)
    .action(update);

  withEnding(tasks.command("done <id>").description("complete a task")).action(
    (id, options, command) => update(id, { ...options, status: "completed" }, command),
  );

  tasks
    .command("claim [id]")
    .description("take a task, by default the most urgent ready one")
    .option("--agent <name>")
    .option("-l, --label <label>")
    .option("--wait <seconds>", "wait for one to be ready", wholeNumber)
    .action(async (task_id, { agent, label, wait }, command) => {
      const result = await clientOf(command).call("claim_task", {
        task_id,
        agent,
        with_label: label,
        wait_seconds: wait,
      });
      show(command, result, ({ task, claim, reason }) => {
        if (task) printTask(task);
        print(task ? `\nClaim token: ${claim}` : `${reason}`);
      });
      if (!result.task) process.exitCode = 4;
    });

  tasks
    .command("delete <id>")
    .description("move a task to the trash")
    .option("--permanent", "erase it and its history")
    .option("--agent <name>", "your name, if you share the key")
    .option("--force", "override someone else's claim")
    .action(async (task_id, options, command) => {
      const result = await clientOf(command).call("delete_task", { task_id, ...options });
      show(command, result, ({ id, change }) => print(`Deleted ${id} (change ${change})`));
    });
}
