import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { taskAt } from "../backlog.ts";
import { workspaceFile } from "./database.ts";

// Grows the recorded workspace of the first release, with rows such as that release wrote.
//
// Every task was imported, and has a label and an agent's note. By the last digit of its id, 0 is the
// parent of 1 to 4; 1 and 2 were claimed and completed; 4 is blocked by 3; and 5 is cancelled. One in a
// thousand is held. Every third links to a section of a document, and every fourth is due.

const RECORDED = "test/promises/format-1";

/** The admin key of the recorded workspace, and what its tools answered. */
export const recorded: { key: string; answers: { tasks: { id: string }[] } } = JSON.parse(
  readFileSync(`${RECORDED}/expected.json`, "utf8"),
);

/** The first id of an added row, which is above those of the recorded ones. */
export const FIRST = 100;
const DOCUMENTS = 500;
const SECTIONS = 20;
/** The first document is a long one, which a tenth of the links lead to. */
const LONG_SECTIONS = 2000;

/** The recorded data is from the year 2100, so that nothing in it expires. */
const AT = Date.UTC(2100, 0, 2);
const ADMIN = "(SELECT id FROM credentials WHERE kind = 'key' AND name = 'admin')";
const AGENTS = "(SELECT id FROM credentials WHERE name = 'agents')";
const LOG = `INSERT INTO log
  (seq, change, at, actor_id, actor_name, agent, claim, tool, kind, item, previous, action, version, detail)`;

const range = (count: number) => `(
  WITH RECURSIVE numbers(n) AS (SELECT ${FIRST} UNION ALL SELECT n + 1 FROM numbers LIMIT ${count})
  SELECT n FROM numbers)`;

/** Whole lines, up to the length of a piece. */
const PIECE = /.{1,8191}\n/gs;

function documentText(n: number): string {
  const words = n === FIRST ? 5 : 40;
  const section = (at: number) => `## Part ${at}\n\n${taskAt(n + at, words).description}\n\n`;
  const length = n === FIRST ? LONG_SECTIONS : SECTIONS;
  return `# Spec\n\n${Array.from({ length }, (_, at) => section(at)).join("")}`;
}

const ADD_DOCUMENTS = `
  INSERT INTO pieces SELECT ${FIRST} + (n - ${FIRST}) * 20 + key, n, value FROM ${range(DOCUMENTS)}, json_each(pieces_of(n));
  INSERT INTO documents SELECT document, 'specs/' || document || '.md', 'specs/' || document || '.md', 1, 1,
    sum(length(text)), ${AT}, ${AT}, NULL, NULL, document, NULL, json_group_array(json_array(id, length(text)) ORDER BY id)
    FROM pieces WHERE document >= ${FIRST} GROUP BY document;
  ${LOG} SELECT id, id, ${AT}, ${ADMIN}, 'admin', NULL, NULL, 'write_document', 'document', id, NULL, 'created', 1, '{}'
    FROM documents WHERE id >= ${FIRST};`;

/** One row for each task that is to be added. `created`, `claimed` and `noted` are its entries in the log. */
const planOf = (count: number) => `
  CREATE TEMP TABLE plan AS SELECT n, task_at(n) AS task, 'agent-' || (n % 8) AS agent,
    CASE WHEN n % 10 IN (1, 2) THEN 'completed' WHEN n % 10 = 5 THEN 'cancelled'
      WHEN n % 1000 = 9 THEN 'in_progress' ELSE 'pending' END AS status,
    CASE WHEN n % 30 = 0 THEN ${FIRST} WHEN n % 3 = 0 THEN ${FIRST} + n / 3 % ${DOCUMENTS} END AS document,
    'Part ' || iif(n % 30 = 0, n / 30 % ${LONG_SECTIONS}, n / 3 / ${DOCUMENTS} % ${SECTIONS}) AS section,
    ${DOCUMENTS} + n AS created,
    iif(n % 10 IN (1, 2) OR n % 1000 = 9, ${DOCUMENTS + count} + 2 * n, NULL) AS claimed,
    ${DOCUMENTS + count} + 2 * n + 1 AS noted
  FROM ${range(count)};`;

const ADD_TASKS = `
  INSERT INTO tasks (id, version, status, priority, parent_id, blocked, has_open_subtask, lapses, title, open_title,
    labels, blocked_by, docs, created_at, updated_at, last_entry, notes, description)
  SELECT n, 2 + (claimed NOT NULL), status, task ->> 'priority', iif(n % 10 BETWEEN 1 AND 4, n - n % 10, NULL),
    n % 10 = 4, n % 10 = 0, 0, task ->> 'title', iif(status IN ('pending', 'in_progress'), lower(task ->> 'title'), NULL),
    task -> 'labels', iif(n % 10 = 4, json_array(n - 1), '[]'),
    iif(document, json_array(json_array(document, section, json_array('Spec', section))), '[]'),
    ${AT}, ${AT}, noted, 1, task ->> 'description' FROM plan;
  UPDATE tasks SET due = '2100-06-01', due_at = ${Date.UTC(2100, 5, 2)} WHERE id >= ${FIRST} AND id % 4 = 0;
  UPDATE tasks SET completed_at = ${AT}, completed_by = agent, completed_by_id = ${AGENTS}, completed_by_key = agent
    FROM plan WHERE id = n AND plan.status = 'completed';
  UPDATE tasks SET claim = claimed, holder = agent, lease_expires_at = ${AT + 1_800_000}
    FROM plan WHERE id = n AND plan.status = 'in_progress';

  INSERT INTO task_labels SELECT task ->> '$.labels[0]', n FROM plan;
  INSERT INTO blockers SELECT n - 1, n FROM plan WHERE n % 10 = 4;
  INSERT INTO notes SELECT n, n, ${AT}, agent, 0, 'Checked note' || n || 'x of ' || lower(task ->> 'title') FROM plan;
  INSERT INTO claims SELECT claimed, n, lower(hex(randomblob(8))), ${AGENTS}, agent, 1800,
    iif(document, json_object(document || '#' || lower(section), 1), '{}'), NULL, iif(status = 'completed', ${AT}, NULL),
    iif(status = 'completed', 'you set it to completed', NULL), iif(status = 'completed', n, NULL) FROM plan WHERE claimed;
  INSERT INTO imports SELECT n, 0, 'default:csv:K-' || n, NULL, (SELECT seen FROM imports LIMIT 1), NULL, created FROM plan;

  ${LOG} SELECT created, ${DOCUMENTS + FIRST}, ${AT}, ${ADMIN}, 'admin', NULL, NULL, 'import', 'task', n, NULL, 'created', 1, '{}'
    FROM plan;
  ${LOG} SELECT claimed, claimed, ${AT}, ${AGENTS}, 'agents', agent, claimed, 'claim_task', 'task', n, created, 'claimed', 2,
    '{"fields":{"status":["pending","in_progress"]}}' FROM plan WHERE claimed;
  ${LOG} SELECT noted, noted, ${AT}, ${AGENTS}, 'agents', agent, claimed, 'update_task', 'task', n, ifnull(claimed, created),
    'updated', 2 + (claimed NOT NULL), json_patch(json_object('note', n),
      iif(status = 'completed', '{"fields":{"status":["in_progress","completed"]},"ended_claim":true}', '{}')) FROM plan;`;

const INDEX_WORDS = `
  INSERT INTO search (rowid, title, body)
    SELECT id * 4, title, description || ' ' || (labels ->> 0) FROM tasks WHERE id >= ${FIRST}
    UNION ALL SELECT id * 4 + 1, '', text FROM notes WHERE id >= ${FIRST}
    UNION ALL SELECT id * 4 + 2, '', text FROM pieces WHERE id >= ${FIRST}
    UNION ALL SELECT id * 4 + 3, path, '' FROM documents WHERE id >= ${FIRST};`;

/** Makes a data folder inside `parent`, whose workspace has `count` more tasks. That must be a multiple of ten. */
export function growFormat1(parent: string, count: number): string {
  mkdirSync(parent);
  execFileSync("tar", ["-xzf", `${RECORDED}/data.tar.gz`, "-C", parent]);
  const folder = path.join(parent, "data");

  using database = new DatabaseSync(workspaceFile(folder));
  database.function("task_at", (n) => JSON.stringify(taskAt(Number(n))));
  database.function("pieces_of", (n) => JSON.stringify(documentText(Number(n)).match(PIECE)));
  database.exec("PRAGMA cache_size = -300000; BEGIN");
  // Nothing is to be sent anywhere.
  database.exec("DELETE FROM webhooks");
  database.exec(ADD_DOCUMENTS + planOf(count) + ADD_TASKS + INDEX_WORDS);
  database.exec("COMMIT");
  return folder;
}
