/** All that a workspace holds, as its tools tell it. */
export async function answersOf(docket) {
  const tasks = [];
  // An export holds no members, and so no ids of theirs.
  for await (const { id } of docket.tasks())
    tasks.push({
      ...(await docket.call("get_task", { task_id: id })).task,
      assignee_id: undefined,
    });
  const documents = [];
  for await (const row of docket.documents()) {
    const { doc_id } = row;
    const texts = [];
    for (let version = 1; version <= row.version; version++)
      texts.push((await docket.readDocument({ doc_id, version })).content);
    const file = Buffer.from(await (await docket.download(doc_id)).bytes()).toString("base64");
    documents.push({ ...row, texts, file });
  }
  const found = async (query) =>
    (await docket.call("search", { query })).results.map(({ id }) => id).sort();
  return {
    tasks,
    documents,
    changes: await Array.fromAsync(docket.changes()),
    ready: (await Array.fromAsync(docket.tasks({ ready: true }))).map(({ id }) => id),
    found: [await found("payments"), await found("soared"), await found("sandbox")],
  };
}
