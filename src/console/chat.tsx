// The board as an MCP App. It has no network of its own: the chat app carries its tool calls.

import { App, applyDocumentTheme, type McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { QueryClientProvider } from "@tanstack/preact-query";
import { render } from "preact";
import { DocketError, type ToolResult } from "../client/index.ts";
import type { Failure } from "../model/failure.ts";
import { Board } from "./board/board.tsx";
import { Backend } from "./data/backend.ts";
import { queryClient, refresh } from "./data/query.ts";
import { applyAccent, site } from "./data/site.ts";
import { writeOnce } from "./data/writes.ts";
import { keepFocus } from "./ui/focus.ts";
import { Questions } from "./ui/questions.tsx";
import { Loading, Problem, Staleness } from "./ui/states.tsx";
import { Toasts } from "./ui/toasts.tsx";

const POLL_MS = 10_000;

const root = document.getElementById("root") ?? document.body;
const app = new App({ name: site.name, version: "1" });

type Result = Awaited<ReturnType<App["callServerTool"]>>;

function answerOf<Answer>({ isError, content, structuredContent, _meta }: Result): Answer {
  // The server holds each result to its tool's schema, and describes each failure in `_meta`.
  if (!isError) return structuredContent as Answer;
  const { code = "internal", details } = (_meta ?? {}) as Partial<Failure>;
  const text = content[0]?.type === "text" ? content[0].text : "";
  throw new DocketError(code, text.replace(`${code}: `, ""), { details });
}

function show({ url, can_move, timezone }: ToolResult<"show_board">): void {
  const { origin, pathname, searchParams } = new URL(url);
  const base = origin + pathname.replace(/\/$/, "");
  const filters = {
    label: searchParams.get("label") ?? undefined,
    under: searchParams.get("under") ?? undefined,
  };
  const backend: Backend = {
    call: async (name, args) => answerOf(await app.callServerTool({ name, arguments: args })),
    write: (name, args) =>
      writeOnce([name, args], async (idempotency_key) =>
        answerOf(await app.callServerTool({ name, arguments: { ...args, idempotency_key } })),
      ),
    timeZone: timezone,
    can: () => can_move,
    open: (path) => void app.openLink({ url: base + path }),
  };
  render(
    <QueryClientProvider client={queryClient}>
      <Backend.Provider value={backend}>
        <main aria-label="Board">
          <Staleness />
          <Board filters={filters} />
          <Questions />
          <Toasts />
        </main>
      </Backend.Provider>
    </QueryClientProvider>,
    root,
  );
}

function follow(context: McpUiHostContext | undefined): void {
  if (context?.theme) applyDocumentTheme(context.theme);
}

app.addEventListener("hostcontextchanged", follow);
app.addEventListener("toolresult", (result) => {
  try {
    show(answerOf(result));
  } catch (error) {
    render(<Problem error={error} />, root);
  }
});
applyAccent();
keepFocus();
render(<Loading />, root);
await app.connect();
follow(app.getHostContext());

// A conversation may hold many boards, so only the one in use keeps asking.
addEventListener("focus", refresh);
setInterval(() => document.hasFocus() && refresh(), POLL_MS);
