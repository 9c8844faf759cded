// A workspace's tables. Append only: stored data has already been through the entries that were released.
// docs/storage.md describes each table.

export const WORKSPACE_MIGRATIONS = [
  `
  CREATE TABLE settings (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL) STRICT;

  CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    parent TEXT,
    subject TEXT,
    client TEXT,
    ends_at INTEGER,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    revoked_at INTEGER
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE secrets (
    hash TEXT PRIMARY KEY,
    credential TEXT NOT NULL,
    retired_at INTEGER
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE replies (
    credential TEXT NOT NULL,
    key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    at INTEGER NOT NULL,
    result TEXT,
    PRIMARY KEY (credential, key)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE log (
    seq INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor_id TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    agent TEXT,
    claim INTEGER,
    tool TEXT NOT NULL,
    kind TEXT NOT NULL,
    item INTEGER NOT NULL,
    previous INTEGER,
    action TEXT NOT NULL,
    version INTEGER NOT NULL,
    reverts INTEGER,
    undone_by INTEGER,
    detail TEXT NOT NULL
  ) STRICT;

  CREATE TABLE pruned (through INTEGER NOT NULL, at INTEGER NOT NULL) STRICT;
  INSERT INTO pruned VALUES (0, 0);

  CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    parent_id INTEGER,
    blocked INTEGER NOT NULL,
    has_open_subtask INTEGER NOT NULL,
    claim INTEGER,
    holder TEXT,
    lease_expires_at INTEGER,
    lapses INTEGER NOT NULL,
    title TEXT NOT NULL,
    open_title TEXT,
    labels TEXT NOT NULL,
    blocked_by TEXT NOT NULL,
    docs TEXT NOT NULL,
    assignee TEXT,
    assignee_key TEXT,
    due TEXT,
    due_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    completed_at INTEGER,
    completed_by TEXT,
    completed_by_id TEXT,
    completed_by_key TEXT,
    deleted_at INTEGER,
    purged_at INTEGER,
    last_entry INTEGER NOT NULL,
    notes INTEGER NOT NULL,
    description TEXT NOT NULL,
    lane TEXT AS (CASE
      WHEN deleted_at IS NOT NULL THEN 'trash'
      WHEN status = 'pending' AND NOT blocked AND NOT has_open_subtask THEN 'ready'
      ELSE status
    END),
    rank INTEGER AS (((5 - priority) << 40) + id)
  ) STRICT;
  CREATE INDEX tasks_by_lane ON tasks (lane, rank);
  CREATE INDEX tasks_by_assignee ON tasks (assignee_key) WHERE assignee_key IS NOT NULL;
  CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX tasks_by_completion ON tasks (completed_at) WHERE completed_at IS NOT NULL;
  CREATE INDEX tasks_by_title ON tasks (open_title) WHERE open_title IS NOT NULL;
  CREATE INDEX tasks_by_parent ON tasks (parent_id, status) WHERE parent_id IS NOT NULL;
  CREATE INDEX tasks_by_lease ON tasks (lease_expires_at) WHERE lease_expires_at IS NOT NULL;

  CREATE TABLE blockers (
    blocker INTEGER NOT NULL,
    task INTEGER NOT NULL,
    PRIMARY KEY (blocker, task)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE claims (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    secret TEXT NOT NULL,
    credential TEXT NOT NULL,
    agent TEXT,
    lease_seconds INTEGER NOT NULL,
    seen TEXT NOT NULL,
    resumed_at INTEGER,
    ended_at INTEGER,
    ended_how TEXT,
    ended_note INTEGER
  ) STRICT;

  CREATE TABLE task_labels (
    label TEXT NOT NULL,
    task INTEGER NOT NULL,
    PRIMARY KEY (label, task)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX notes_by_task ON notes (task);

  CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    path_key TEXT NOT NULL,
    version INTEGER NOT NULL,
    oldest_version INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    deleted_at INTEGER,
    purged_at INTEGER,
    last_entry INTEGER NOT NULL,
    original TEXT,
    layout TEXT NOT NULL
  ) STRICT;
  CREATE INDEX documents_by_path ON documents (path_key);

  CREATE TABLE pieces (id INTEGER PRIMARY KEY, document INTEGER NOT NULL, text TEXT NOT NULL) STRICT;

  CREATE TABLE deltas (
    document INTEGER NOT NULL,
    version INTEGER NOT NULL,
    part INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (document, version, part)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE originals (
    document INTEGER NOT NULL,
    version INTEGER NOT NULL,
    part INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (document, version, part)
  ) STRICT;

  CREATE TABLE imports (
    task INTEGER NOT NULL,
    own INTEGER NOT NULL,
    key TEXT NOT NULL,
    origin TEXT,
    seen TEXT NOT NULL,
    before TEXT,
    entry INTEGER NOT NULL,
    PRIMARY KEY (task, own)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX imports_by_key ON imports (key);

  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    format TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    credential TEXT NOT NULL,
    change INTEGER,
    through INTEGER NOT NULL,
    keeps_ids INTEGER NOT NULL,
    tangled INTEGER NOT NULL,
    done INTEGER NOT NULL,
    total INTEGER,
    started_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    finished_at INTEGER
  ) STRICT;

  CREATE VIRTUAL TABLE search USING fts5 (
    title, body, content = '', contentless_delete = 1, tokenize = 'porter unicode61'
  );

  CREATE TABLE subscriptions (
    resource TEXT NOT NULL,
    session TEXT NOT NULL,
    credential TEXT NOT NULL,
    uri TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (resource, session)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE usage (
    day TEXT PRIMARY KEY,
    reads INTEGER NOT NULL,
    writes INTEGER NOT NULL,
    bytes INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    old_secret TEXT,
    old_secret_until INTEGER,
    created_at INTEGER NOT NULL,
    delivered_through INTEGER NOT NULL,
    delivered_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    failing_since INTEGER,
    last_error TEXT,
    retry_at INTEGER,
    disabled_at INTEGER
  ) STRICT, WITHOUT ROWID;
  `,
  // upgrade.ts fills these for what was stored before them.
  `
  ALTER TABLE tasks ADD COLUMN holder_credential TEXT;
  ALTER TABLE tasks ADD COLUMN completed_by_credential TEXT;
  ALTER TABLE notes ADD COLUMN credential TEXT;
  ALTER TABLE notes ADD COLUMN interrupt INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE notes ADD COLUMN told_at INTEGER;

  CREATE TABLE task_links (
    link TEXT NOT NULL,
    task INTEGER NOT NULL,
    PRIMARY KEY (link, task)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE anchors (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL,
    key TEXT NOT NULL,
    link TEXT NOT NULL,
    place TEXT NOT NULL,
    gone INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    UNIQUE (document, key)
  ) STRICT;

  CREATE TABLE drift (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    part TEXT NOT NULL,
    was TEXT NOT NULL,
    claim INTEGER,
    shown TEXT,
    seq INTEGER NOT NULL,
    UNIQUE (task, part)
  ) STRICT;
  CREATE INDEX drift_by_text ON drift (was);

  CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    part INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (digest, part)
  ) STRICT;

  CREATE TABLE updates (
    id INTEGER PRIMARY KEY,
    claim INTEGER NOT NULL,
    topic TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    author_id TEXT NOT NULL,
    text TEXT NOT NULL,
    note INTEGER,
    interrupt INTEGER NOT NULL,
    shown TEXT,
    UNIQUE (claim, topic)
  ) STRICT;

  CREATE TABLE give_backs (
    task INTEGER NOT NULL,
    agent TEXT NOT NULL,
    count INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (task, agent)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE vacated_names (name INTEGER PRIMARY KEY, version INTEGER NOT NULL) STRICT;

  CREATE TABLE displaced (
    document INTEGER NOT NULL,
    version INTEGER NOT NULL,
    path TEXT NOT NULL,
    path_key TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    deleted_at INTEGER NOT NULL,
    PRIMARY KEY (document, version)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX documents_in_trash ON documents (deleted_at) WHERE deleted_at IS NOT NULL AND purged_at IS NULL;

  CREATE TABLE undo_progress (
    request TEXT PRIMARY KEY,
    oldest INTEGER NOT NULL,
    newest INTEGER NOT NULL,
    at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  `,
  // upgrade.ts makes members of those who were here before.
  `
  CREATE TABLE members (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    account TEXT,
    subject TEXT,
    email TEXT,
    invited_by TEXT,
    created_at INTEGER NOT NULL,
    removed_at INTEGER,
    erased_at INTEGER
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX members_by_name ON members (name_key);
  CREATE INDEX members_by_account ON members (account) WHERE account IS NOT NULL;
  CREATE UNIQUE INDEX members_by_subject ON members (subject) WHERE subject IS NOT NULL;

  ALTER TABLE credentials ADD COLUMN member TEXT;
  ALTER TABLE credentials ADD COLUMN is_person INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE credentials ADD COLUMN created_by TEXT;
  ALTER TABLE credentials ADD COLUMN rotated_by TEXT;
  ALTER TABLE credentials ADD COLUMN tools TEXT;
  ALTER TABLE credentials ADD COLUMN device TEXT;
  ALTER TABLE credentials ADD COLUMN device_label TEXT;
  ALTER TABLE credentials ADD COLUMN invitee TEXT;
  ALTER TABLE credentials ADD COLUMN request TEXT;
  ALTER TABLE credentials ADD COLUMN for_key INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX credentials_by_member ON credentials (member) WHERE member IS NOT NULL;
  CREATE INDEX credentials_by_request ON credentials (request) WHERE request IS NOT NULL;

  CREATE TABLE usage_times (actor TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE agents (name_key TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    actor_id TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    member TEXT,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    target_name TEXT,
    details TEXT
  ) STRICT;

  ALTER TABLE notes ADD COLUMN author_id TEXT;
  `,
  // tasks/progress.ts then counts what is below each task, and search/reindex.ts adds the spellings
  // and parts of words to what was indexed before.
  `
  ALTER TABLE tasks ADD COLUMN is_project INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN start TEXT;
  ALTER TABLE tasks ADD COLUMN repeat TEXT;
  ALTER TABLE tasks ADD COLUMN links TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE tasks ADD COLUMN metadata TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE tasks ADD COLUMN next_occurrence INTEGER;
  ALTER TABLE tasks ADD COLUMN repeat_origin TEXT;
  ALTER TABLE tasks ADD COLUMN project INTEGER;
  ALTER TABLE tasks ADD COLUMN not_before INTEGER;
  ALTER TABLE tasks ADD COLUMN lent INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN below INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN below_done INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN below_cancelled INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN checks TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE tasks ADD COLUMN review TEXT;
  ALTER TABLE tasks ADD COLUMN paths TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE tasks ADD COLUMN ask TEXT;
  ALTER TABLE tasks ADD COLUMN evidence TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE tasks ADD COLUMN waiting_for TEXT;
  ALTER TABLE tasks ADD COLUMN rejections INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN review_rule TEXT;
  ALTER TABLE tasks ADD COLUMN authors TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE tasks ADD COLUMN first_for TEXT;
  ALTER TABLE tasks ADD COLUMN first_until INTEGER;
  UPDATE tasks SET authors = held.authors FROM (
    SELECT task, json_group_object(credential, 0) AS authors FROM (SELECT DISTINCT task, credential FROM claims) GROUP BY task
  ) AS held WHERE id = held.task AND open_title IS NOT NULL;

  DROP INDEX tasks_by_lane;
  ALTER TABLE tasks DROP COLUMN lane;
  ALTER TABLE tasks ADD COLUMN lane TEXT AS (CASE
    WHEN deleted_at IS NOT NULL THEN 'trash'
    WHEN waiting_for = 'review' THEN 'review'
    WHEN status != 'pending' THEN status
    WHEN is_project THEN 'project'
    WHEN blocked OR has_open_subtask THEN 'pending'
    WHEN not_before IS NOT NULL THEN 'scheduled'
    ELSE 'ready'
  END);
  ALTER TABLE tasks ADD COLUMN queue_rank INTEGER AS (
    ((5 - max(priority, lent)) << 44) + ((assignee_key IS NULL OR project IS NULL) << 43) + rank
  );
  CREATE INDEX tasks_by_project ON tasks (project, lane, rank) WHERE project IS NOT NULL;
  CREATE INDEX tasks_by_start ON tasks (not_before) WHERE not_before IS NOT NULL;
  CREATE INDEX projects_by_lane ON tasks (lane, rank) WHERE is_project;
  CREATE INDEX projects_by_project ON tasks (project) WHERE is_project;
  CREATE INDEX review_queue ON tasks (queue_rank) WHERE lane = 'review';
  CREATE INDEX returned_tasks ON tasks (first_for) WHERE first_until IS NOT NULL;

  DROP INDEX tasks_by_due;
  ALTER TABLE tasks ADD COLUMN open_due_at INTEGER;
  UPDATE tasks SET open_due_at = due_at WHERE due_at IS NOT NULL AND open_title IS NOT NULL;

  CREATE TABLE task_metadata (
    entry TEXT NOT NULL,
    task INTEGER NOT NULL,
    PRIMARY KEY (entry, task)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE path_waits (
    task INTEGER PRIMARY KEY,
    overtaken INTEGER NOT NULL,
    wanted_until INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE mentions (
    note INTEGER NOT NULL,
    member TEXT NOT NULL,
    PRIMARY KEY (note, member)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX mentions_by_member ON mentions (member);

  ALTER TABLE credentials ADD COLUMN makers TEXT;
  UPDATE credentials SET makers = json_array(created_by) WHERE created_by NOT LIKE 'member%';

  ALTER TABLE webhooks ADD COLUMN events TEXT;
  ALTER TABLE webhooks ADD COLUMN format TEXT;
  ALTER TABLE webhooks ADD COLUMN console_url TEXT;
  ALTER TABLE webhooks ADD COLUMN stalled_through INTEGER;

  CREATE TABLE reindexing (source TEXT PRIMARY KEY, done_through INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  INSERT INTO reindexing VALUES ('task', 0), ('note', 0), ('piece', 0), ('document', 0);
  `,
  `
  CREATE TABLE id_floors (change INTEGER NOT NULL, task INTEGER NOT NULL) STRICT;

  CREATE TABLE restore_spool (
    batch INTEGER NOT NULL,
    part INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (batch, part)
  ) STRICT;

  CREATE TABLE copy_readers (id TEXT PRIMARY KEY, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE copy_changes (seq INTEGER PRIMARY KEY, name TEXT NOT NULL, key TEXT NOT NULL) STRICT;
  `,
  `
  ALTER TABLE usage ADD COLUMN refused INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE usage ADD COLUMN credentials TEXT NOT NULL DEFAULT '[]';
  `,
  // transfer/source-ids.ts fills it for what was imported before, and search/reindex.ts then indexes it.
  `
  ALTER TABLE tasks ADD COLUMN source_id TEXT;
  INSERT OR REPLACE INTO reindexing SELECT 'task', 0 FROM imports LIMIT 1;
  `,
  // The indexes that lists and claims walk come to hold all that filters test. tasks/signatures.ts fills the signatures.
  // Data from before format 4 comes here without those indexes, so that each is built only once.
  `
  ALTER TABLE tasks ADD COLUMN label_bits INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN metadata_bits INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE tasks ADD COLUMN metadata_keys TEXT NOT NULL DEFAULT '';
  ALTER TABLE tasks ADD COLUMN has_subtasks INTEGER NOT NULL DEFAULT 0;
  UPDATE tasks SET has_subtasks = 1 WHERE below > 0;
  ALTER TABLE tasks ADD COLUMN has_docs INTEGER NOT NULL DEFAULT 0;
  UPDATE tasks SET has_docs = 1 WHERE docs != '[]';
  CREATE INDEX parents ON tasks (parent_id, label_bits) WHERE has_subtasks;

  DROP INDEX IF EXISTS tasks_by_lane;
  CREATE INDEX tasks_by_lane ON tasks (
    lane, rank, last_entry, due_at, label_bits, metadata_bits, assignee_key, parent_id, project, is_project, blocked,
    has_docs, not_before, updated_at, completed_at, metadata_keys, completed_by_key, completed_by_id
  );
  DROP INDEX IF EXISTS queue;
  CREATE INDEX queue ON tasks (ifnull(assignee_key, ''), queue_rank, label_bits, parent_id)
    WHERE lane = 'ready' AND (lent > 0 OR project IS NOT NULL);
  DROP INDEX IF EXISTS queue_by_project;
  CREATE INDEX queue_by_project ON tasks (project, ifnull(assignee_key, ''), queue_rank, label_bits, parent_id)
    WHERE lane = 'ready' AND project IS NOT NULL;

  DROP INDEX IF EXISTS tasks_by_due;
  CREATE INDEX tasks_by_due ON tasks (open_due_at, rank) WHERE open_due_at IS NOT NULL;
  CREATE INDEX closed_tasks_by_due ON tasks (due_at, rank) WHERE due_at IS NOT NULL AND open_due_at IS NULL;
  `,
  // log-summary.ts fills the summary, in steps.
  `
  CREATE VIRTUAL TABLE search_words USING fts5vocab (search, instance);
  CREATE TABLE forgetting (merge TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE INDEX linking_tasks ON tasks (parent_id, docs, links)
    WHERE parent_id IS NOT NULL AND (docs != '[]' OR instr(substr(links, 2), '['));

  CREATE INDEX live_documents ON documents (path_key) WHERE deleted_at IS NULL;
  CREATE INDEX displaced_by_deletion ON displaced (deleted_at);

  CREATE TABLE log_summary (
    first_seq INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    action TEXT NOT NULL,
    actor_id TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    agent TEXT,
    first_change INTEGER NOT NULL,
    last_change INTEGER NOT NULL,
    first_item INTEGER NOT NULL,
    last_item INTEGER NOT NULL,
    entries INTEGER
  ) STRICT;
  `,
];
