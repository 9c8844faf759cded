import path from "node:path";
import { DocketClient } from "../client/client.ts";
import { DocketError } from "../client/errors.ts";
import { readIfThere, writePrivate } from "../host/files.ts";

/**
 * A working admin key for a workspace, which is made if need be. The server keeps only a hash, so the
 * key is kept in `keyFile` for the next time.
 */
export async function firstKey(url: string, adminToken: string, id: string, keyFile: string) {
  const unless = (code: string) => (error: unknown) => {
    if (!(error instanceof DocketError) || error.code !== code) throw error;
  };
  const kept = readIfThere(keyFile);
  const works =
    kept &&
    (await new DocketClient({ url, key: kept })
      .request("GET", "/v1/tools")
      .catch(unless("unauthorized")));
  if (kept && works) return { key: kept, isNew: false };

  const operator = new DocketClient({ url, key: adminToken });
  const post = (below: string, body: object) =>
    operator.request<{ key: string }>("POST", `/admin/v1/workspaces${below}`, body);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const created = await post("", {
    id,
    timezone: timeZone === "Etc/Unknown" ? undefined : timeZone,
  }).catch(unless("conflict"));
  const { key } = created ?? (await post(`/${id}/keys`, { name: "admin", scope: "admin" }));
  writePrivate(keyFile, key);
  return { key, isNew: created !== undefined };
}

export function personalKeyFile(folder: string): string {
  return path.join(folder, "personal-key");
}

/** A link that signs one browser in to the console, as the client's key. */
export async function consoleLink(docket: DocketClient): Promise<string> {
  return (await docket.request<{ url: string }>("POST", "/v1/sign-in-links")).url;
}
