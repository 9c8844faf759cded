import { ResourceNotFoundError, type Server } from "@modelcontextprotocol/server";
import { BOARD_APP } from "../../model/console.ts";
import { type Outcome, Refusal } from "../../model/failure.ts";
import { DOCUMENT_TEMPLATE, keyOf, parseUri, type Ref, TASK_TEMPLATE } from "../../model/item.ts";
import { quote } from "../../model/text.ts";
import { askWorkspace, type WorkspaceStub } from "../rpc.ts";
import { asset } from "../web/assets.ts";
import { type Exchange, guarded, sessionOf } from "./exchange.ts";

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
async function boardApp(env: Env) {
  const text = await (await asset(env, "/board.html")).text();
  return { contents: [{ ...BOARD_APP, text, _meta: { ui: { prefersBorder: true } } }] };
}

export function serveResources(server: Server, exchange: Exchange): void {
  const { c, principal } = exchange;
  const { proof } = principal;
  const ask = <Value>(send: (stub: WorkspaceStub) => Promise<Outcome<Value>>) =>
    guarded(exchange, () => askWorkspace(c.env, principal.workspace, send));
  const session = () => {
    const id = sessionOf(c);
    if (id) return id;
    throw new Refusal(
      "invalid_argument",
      "A subscription needs the Mcp-Session-Id header that initialize returned.",
    );
  };

  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates }));
  server.setRequestHandler("resources/list", ({ params }) =>
    ask((stub) => stub.listResources(proof, params?.cursor)),
  );
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
    if (uri === BOARD_APP.uri) return guarded(exchange, () => boardApp(c.env));
    const content = await ask(async (stub) => {
      const outcome = await stub.readResource(proof, refIn(uri));
      if (outcome.ok || outcome.failure.code !== "not_found") return outcome;
      throw new ResourceNotFoundError(uri, `not_found: ${outcome.failure.message}`);
    });
    return { contents: [{ uri, ...content }] };
  });
  server.setRequestHandler("resources/subscribe", async ({ params: { uri } }) => {
    await ask((stub) => stub.subscribe(proof, session(), keyOf(refIn(uri)), uri));
    return {};
  });
  server.setRequestHandler("resources/unsubscribe", async ({ params: { uri } }) => {
    await ask((stub) => stub.unsubscribe(proof, session(), keyOf(refIn(uri))));
    return {};
  });
  server.setRequestHandler("completion/complete", async ({ params: { argument } }) => {
    const kind = COMPLETED.get(argument.name);
    const typed = argument.value.slice(0, 1000);
    return {
      completion: kind ? await ask((stub) => stub.completeId(proof, kind, typed)) : { values: [] },
    };
  });
}
