import type { Command } from "commander";
import { DocketError } from "../client/errors.ts";
import { collect, examples, gather, keyAndValue, show, wholeNumber } from "./command.ts";
import { clientOf } from "./settings.ts";
import { type Detail, printClaim, printTask, printTasks, printWrite } from "./task-output.ts";
import { print, printTable, warn } from "./terminal.ts";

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

function withFields(command: Command): Command {
  return command
    .option("-d, --description <text>", "what is to be done, in Markdown")
    .option(
      "-p, --priority <level>",
      "1 to 5, where 5 is the most urgent, or low, medium, high, urgent",
    )
    .option("-l, --label <label>", "add a label; can be repeated", collect)
    .option("-a, --assignee <name>", "whom the task is for")
    .option("--start <date>", "it is not ready before this date or ISO date-time")
    .option("--due <date>", "YYYY-MM-DD or an ISO date-time")
    .option("--repeat <rule>", "daily, weekdays, weekly, monthly or five cron fields")
    .option("--project", "make it a project, which holds other tasks")
    .option(
      "--metadata <key=value>",
      "an empty value removes the key; can be repeated",
      keyAndValue,
    )
    .option("--parent <id>", "make it a subtask of this task")
    .option("--blocked-by <id>", "can be repeated", collect)
    .option("--doc <link>", "link spec.md or spec.md#Heading; can be repeated", collect)
    .option("--link <url>", "add a URL or a document, for reference; can be repeated", collect)
    .option("--check <text>", "add a criterion that needs evidence; can be repeated", collect)
    .option("--review <who>", "any or person: who else must approve it, and all under it")
    .option(
      "--path <path>",
      "add a file, folder or glob that it will touch; can be repeated",
      collect,
    )
    .option("--agent <name>", "your name, if you share the key");
}

function withEnding(command: Command): Command {
  return command
    .option("-m, --note <text>", "add a note")
    .option("--interrupt", "the task's holder cannot complete it until shown the note")
    .option("--evidence <text>", "one for each check, in order", collect)
    .option("--ask <name>", "who should answer or review")
    .option("--claim <token>", "your claim on the task")
    .option("--accept-doc-changes", "accept the changes to its spec that you were shown")
    .option("--force", "override someone else's claim");
}

type Options = ReturnType<Command["opts"]>;

/** The options whose arguments have other names. The rest have the same, in snake case. */
const ARGUMENT_NAMES: Record<string, string> = {
  parent: "parent_id",
  project: "is_project",
  label: "labels",
  doc: "docs",
  link: "links",
  check: "checks",
  path: "paths",
  removeCheck: "remove_checks",
  removePath: "remove_paths",
  removeLabel: "remove_labels",
  removeLink: "remove_links",
};

function argumentsOf(options: Options, names: Record<string, string> = ARGUMENT_NAMES): Options {
  const snakeCase = (name: string) => name.replace(/[A-Z]/g, "_$&").toLowerCase();
  const entries = Object.entries(options);
  return Object.fromEntries(
    entries.map(([name, value]) => [names[name] ?? snakeCase(name), value]),
  );
}

/** In an update, the option for a list adds to it. */
async function update(task_id: string, options: Options, command: Command) {
  const args: Options = {};
  for (const [name, value] of Object.entries(argumentsOf(options))) {
    const isList = ["labels", "blocked_by", "docs", "links", "checks", "paths"].includes(name);
    args[isList ? `add_${name}` : name] = value;
  }
  show(command, await clientOf(command).call("update_task", { ...args, task_id }), printWrite);
}

/** An answer makes a task ready, which would reopen one that asked nothing. */
async function answer(task_id: string, note: string, command: Command) {
  const docket = clientOf(command);
  const { task } = await docket.call("get_task", { task_id });
  if (task.waiting_for !== "answer") {
    const message = `${task.id} is not waiting for an answer. "docket inbox" lists the questions.`;
    throw new DocketError("conflict", message);
  }
  const args = { task_id, note, status: "pending", expected_version: task.version } as const;
  show(command, await docket.call("update_task", args), printWrite);
}

async function list({ status, limit, ...options }: Options, command: Command) {
  const isAboutClosed = options.outdated || options.trash || options.completedSince;
  const isDefault = command.getOptionValueSource("status") === "default";
  const query: Options = {
    ...argumentsOf(options, { parent: "parent_id", projects: "is_project" }),
    status_filter: status === "all" || (isAboutClosed && isDefault) ? undefined : status,
  };
  const docket = clientOf(command);
  if (!query.group_by) {
    const tasks = await gather(docket.tasks(query), limit);
    return show(command, { tasks }, () => printTasks(tasks));
  }
  const { groups = [], notice } = await docket.call("list_tasks", { ...query, limit });
  show(command, { groups }, () =>
    printTable(groups, {
      count: (group) => group.count,
      [query.group_by]: ({ value, title }) => (title ? `${value} ${title}` : value),
    }),
  );
  if (notice) warn(notice);
}

export function addTaskCommands(program: Command): void {
  const tasks = program
    .command("tasks")
    .description("list, show and change tasks")
    .addHelpText(
      "after",
      examples(
        "docket tasks --due-before now",
        'docket tasks --under "Pump overhaul" --group-by assignee',
        'docket tasks add "Ship the beta" -p urgent --due 2027-01-15',
        'docket tasks done T-12 -m "Released"',
      ),
    );

  tasks
    .command("list", { isDefault: true })
    .description("list tasks, most urgent first")
    .option("-s, --status <status>", "a status, open or all", "open")
    .option("-l, --label <label>", "only tasks with this label")
    .option("-a, --assignee <name>", "a name, me or none")
    .option("--parent <id>", "only the subtasks of this task")
    .option("--under <project>", "all below a task's id or a project's title")
    .option("--projects", "only projects")
    .option("--ready", "only what can be started now")
    .option("--blocked", "only what an open blocker holds up")
    .option("--stalled", "only tasks whose leases keep running out")
    .option("--claimed-by <name>", "a name or me")
    .option("--waiting-for <what>", "answer or review")
    .option("--metadata <key=value>", "can be repeated", keyAndValue)
    .option("--doc <link>", "only those that follow spec.md or spec.md#Heading")
    .option("--outdated", "only completed tasks whose linked text has changed since")
    .option("--trash", "only deleted tasks")
    .option("--due-before <time>", "an ISO time, now, today, next_week…")
    .option("--completed-since <time>", "an ISO time, today, this_week…")
    .option("--updated-since <time>", "an ISO time, today, this_week…")
    .option("--group-by <field>", "count by status, assignee, label, project or priority")
    .option("--sort <order>", "priority, due, created or updated")
    .option("-n, --limit <count>", "show no more than this many", wholeNumber)
    .action(list);

  tasks
    .command("show <id>")
    .description("show a task with all its notes")
    .action(async (id, _, command) =>
      show(command, { task: await wholeTask(command, id) }, ({ task }) => task && printTask(task)),
    );

  withFields(tasks.command("add <title>").description("create a task")).action(
    async (title, options, command) => {
      const args = { ...argumentsOf(options), title };
      const result = await clientOf(command).call("create_task", args);
      show(command, result, printWrite);
      for (const { id } of result.possible_duplicates ?? [])
        warn(`${id} is open and has the same title.`);
    },
  );

  withEnding(withFields(tasks.command("update <id>").description("change a task")))
    .option("-t, --title <title>", "a new title")
    .option("-s, --status <status>", "pending, in_progress, waiting, completed or cancelled")
    .option("--with-subtasks", "also reopen the subtasks that were cancelled with it")
    .option("--remove-label <label>", "can be repeated", collect)
    .option("--remove-link <url>", "can be repeated", collect)
    .option("--remove-check <text>", "can be repeated", collect)
    .option("--remove-path <path>", "can be repeated", collect)
    .option("--clear <field>", "empty a field; can be repeated", collect)
    .action(update);

  withEnding(tasks.command("done <id>").description("complete a task"))
    .option(
      "--link <url>",
      "add a URL or a document, such as the pull request; can be repeated",
      collect,
    )
    .action((id, options, command) => update(id, { ...options, status: "completed" }, command));

  withEnding(
    tasks.command("approve <id>").description("complete a task that waits for review"),
  ).action((id, options, command) => update(id, { ...options, verdict: "approve" }, command));

  withEnding(
    tasks.command("reject <id> <why>").description("send a task back to its author"),
  ).action((id, note, options, command) =>
    update(id, { ...options, note, verdict: "reject" }, command),
  );

  tasks
    .command("answer <id> <answer>")
    .description("answer a task's question, which makes it ready again")
    .action((id, note, _, command) => answer(id, note, command));

  tasks
    .command("claim [id]")
    .description("take a task, by default the most urgent ready one")
    .option("--agent <name>", "your name, if you share the key")
    .option("-l, --label <label>", "only a task with this label, or under a parent with it")
    .option("--under <project>", "a task's id or a project's title")
    .option("--review", "take a task that waits for review")
    .option("--wait <seconds>", "wait for one to be ready", wholeNumber)
    .action(async (task_id, { agent, label, under, review, wait }, command) => {
      const result = await clientOf(command).call("claim_task", {
        task_id,
        agent,
        with_label: label,
        under,
        review,
        wait_seconds: wait,
      });
      show(command, result, printClaim);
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
