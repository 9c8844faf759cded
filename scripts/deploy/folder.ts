import { existsSync } from "node:fs";
import path from "node:path";
import { readIfThere, writePrivate } from "../../src/host/files.ts";
import { type Deployed, deployedIn, urlOf } from "./wrangler.ts";

interface Circumstances {
  /** The Worker had an ADMIN_TOKEN before this run. */
  hasToken: boolean;
  /** No flag chose the Worker or its account. */
  isDefault: boolean;
}

/**
 * Where a Worker's token and first key are kept. The first Worker has `root` itself, and each other one a
 * folder inside it, so that none is ever given another's token.
 */
export function folderOf(root: string, worker: Deployed, circumstances: Circumstances): string {
  const label = labelOf(worker);
  const own = path.join(root, label);
  if (existsSync(own)) return own;

  const ownerFile = path.join(root, ".worker");
  const owner = readIfThere(ownerFile);
  if (owner !== undefined) return owner === label ? root : own;

  const isUsed = ["admin-token", "main-key"].some((file) => existsSync(path.join(root, file)));
  if (isUsed) return isEarlierOwner(root, label, circumstances) ? root : own;
  writePrivate(ownerFile, label);
  return root;
}

/** Earlier releases named no owner, but left wrangler's report of their last deploy. */
function isEarlierOwner(root: string, label: string, { hasToken, isDefault }: Circumstances) {
  if (!hasToken) return false;
  const last = deployedIn(readIfThere(path.join(root, "wrangler-output.jsonl")));
  return last?.worker_name ? labelOf(last) === label : isDefault;
}

/** Two accounts may each have a Worker of one name. Wrangler reports neither the account nor a new Worker's id, so the address tells them apart. */
function labelOf(worker: Deployed): string {
  const address = urlOf(worker)?.replace(/^https?:\/\//, "") ?? worker.targets?.[0] ?? "";
  return `${worker.worker_name ?? ""}@${address.replace(/[^\w.-]+/g, "_")}`;
}
