import { expect } from "vitest";
import { fuzz } from "../support/fuzz.ts";
import { bentBacklog, bodyOf, correctionsOf, SAMPLES } from "../support/fuzz-backlogs.ts";
import { damaged, FILES } from "../support/fuzz-files.ts";
import { asQuery } from "../support/fuzz-values.ts";

/** No file here has more than a few pages of text, so more than this was made of a number. */
const MOST_TEXT_BYTES = 500_000;

for (const [kind, file] of Object.entries(FILES)) {
  fuzz(`a damaged ${kind} file`, 40, async ({ w, d, probe }) => {
    const { text_bytes } = await w.upload(`whole.${kind}`, file.pack(file.parts));
    expect(text_bytes).toBeGreaterThan(100);

    return async (index) => {
      const doc_id = `${index}.${kind}`;
      const body = damaged(file, d);
      const { status, text } = await probe.send("PUT", `/v1/files/${doc_id}`, {
        token: w.key,
        body,
      });
      // A workbook is a backlog as well.
      if (kind === "xlsx") await probe.send("POST", "/v1/import?dry_run", { token: w.key, body });
      if (status !== 200) return;
      if (JSON.parse(text).text_bytes > MOST_TEXT_BYTES) probe.note("A small file grew", text);
      await probe.call(w.key, "read_doc_contents", { doc_id, outline: true });
    };
  });
}

fuzz(
  "backlogs, and corrections of how they are read",
  6 * SAMPLES.length,
  async ({ w, d, probe }) => {
    const samples = [...SAMPLES, ["csv", await w.export("csv")]];
    const previews = [];
    for (const [format, file] of samples) {
      const result = await w.import(bodyOf(file), { dry_run: true });
      expect(result.format).toBe(format);
      previews.push(result.preview);
    }

    return async (index) => {
      const at = index % samples.length;
      const body = bodyOf(bentBacklog(samples[at][1], d));
      const corrections = d.oneIn(2) ? correctionsOf(previews[at], d) : {};
      const query = {
        source: `s${index % (2 * samples.length)}`,
        dry_run: d.oneIn(5),
        ...corrections,
      };
      const path = `/v1/import?${asQuery(query)}`;
      const { status, text } = await probe.send("POST", path, { token: w.key, body });
      const { change } = status === 200 ? JSON.parse(text) : {};
      await probe.call(w.key, "list_tasks", { sort: "updated", limit: 5 });
      if (change && d.oneIn(3)) await probe.call(w.key, "undo", { change_ids: [change] });
      if (index % 50 === 49) await probe.send("GET", "/v1/export?format=csv", { token: w.key });
    };
  },
);
