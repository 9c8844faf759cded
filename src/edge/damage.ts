import { Refusal } from "../model/failure.ts";
import type { Context } from "./context.ts";
import { servingObject } from "./rpc.ts";

/**
 * A database can be so corrupt that workerd cannot start its object at all. `docket serve` then removes
 * the file, once SQLite has confirmed the damage, and the object starts empty. host/damaged-files.ts is its side.
 */
export async function despiteDamage<Value>(
  c: Context,
  workspace: DurableObjectId,
  call: () => Promise<Value>,
): Promise<Value> {
  try {
    return await call();
  } catch (error) {
    const { DAMAGED_FILES } = c.env;
    if (error instanceof Refusal || !DAMAGED_FILES) throw error;
    const url = `http://files/${servingObject(c, workspace)}`;
    const { ok: wasRemoved } = await DAMAGED_FILES.fetch(url, { method: "DELETE" });
    if (!wasRemoved) throw error;
    return call();
  }
}
