import { ResourceNotFoundError, specTypeSchemas } from "@modelcontextprotocol/server";
import { isRefusal, type Outcome, Refusal } from "../../model/failure.ts";
import { DOCUMENT_TEMPLATE, keyOf, parseUri, type Ref, TASK_TEMPLATE } from "../../model/item.ts";
import { taskNumber } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import { BOARD_APP } from "../../model/web.ts";
import type { Context } from "../context.ts";
import { readWithinBudget } from "../large-results.ts";
import { callWorkspace, type WorkspaceStub } from "../rpc.ts";
import { consoleFile } from "../web/assets.ts";
import { handle, type Serving } from "./exchange.ts";
import { sessionOf } from "./sessions.ts";

const resourceTemplates = [
  { name: "task", title: "A task", uriTemplate: TASK_TEMPLATE, mimeType: "application/json" },
  { name: "document", title: "A document", uriTemplate: DOCUMENT_TEMPLATE },
];

/** The arguments of templates and prompts that can be completed. */
const COMPLETED = new Map<string, "task" | "document">([
  ["id", "task"],
  ["doc_id", "document"],
]);

function refIn(uri: string): Ref {
  const ref = parseUri(uri);
  if (ref !== undefined) return ref;
  throw new ResourceNotFoundError(
    uri,
    `not_found: A URI is ${TASK_TEMPLATE} or ${DOCUMENT_TEMPLATE}; got ${quote(uri)}.`,
  );
}

/** One file that needs no network, so it asks its host for no domains. */
async function boardApp({ docket }: Context) {
  const text = await consoleFile(docket.site, "board.html");
  return { contents: [{ ...BOARD_APP, text, _meta: { ui: { prefersBorder: true } } }] };
}

function requireSession(c: Context): string {
  const session = sessionOf(c);
  if (session) return session;
  const message = "A subscription needs the Mcp-Session-Id header that initialize returned.";
  throw new Refusal("invalid_argument", message);
}

export function serveResources(serving: Serving): void {
  const { c } = serving.exchange;
  const { workspace, credential } = c.caller;
  const ask = <Value>(send: (stub: WorkspaceStub) => Promise<Outcome<Value>>) =>
    callWorkspace(c, workspace, send);
  const { PaginatedRequestParams, ResourceRequestParams, CompleteRequestParams } = specTypeSchemas;

  handle(serving, "resources/templates/list", PaginatedRequestParams, async () => ({
    resourceTemplates,
  }));
  handle(serving, "resources/list", PaginatedRequestParams, ({ cursor }) =>
    ask((stub) => stub.listResources(credential, cursor)),
  );
  handle(serving, "resources/read", ResourceRequestParams, async ({ uri }) => {
    if (uri === BOARD_APP.uri) return boardApp(c);
    const { id } = refIn(uri);
    const read = () => ask((stub) => stub.readResource(credential, taskNumber(id) ?? id));
    try {
      const content = await readWithinBudget(c, read, ({ text }) => text.length);
      return { contents: [{ uri, ...content }] };
    } catch (error) {
      if (!isRefusal(error, "not_found")) throw error;
      throw new ResourceNotFoundError(uri, `not_found: ${error.message}`);
    }
  });
  handle(serving, "resources/subscribe", ResourceRequestParams, async ({ uri }) => {
    await ask((stub) => stub.subscribe(credential, requireSession(c), keyOf(refIn(uri)), uri));
    return {};
  });
  handle(serving, "resources/unsubscribe", ResourceRequestParams, async ({ uri }) => {
    await ask((stub) => stub.unsubscribe(credential, requireSession(c), keyOf(refIn(uri))));
    return {};
  });
  handle(serving, "completion/complete", CompleteRequestParams, async ({ argument }) => {
    const kind = COMPLETED.get(argument.name);
    if (!kind) return { completion: { values: [] } };
    const typed = argument.value.slice(0, 1000);
    return { completion: await ask((stub) => stub.completeId(credential, kind, typed)) };
  });
}
