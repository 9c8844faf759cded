import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ToolArguments, ToolName, ToolResult } from "../../client/index.ts";
import type { Suggest } from "../ui/suggestions.tsx";

/** What a component needs of its surroundings, which are the console, a chat app or a vendor's page. */
export interface Backend {
  call<Name extends ToolName>(name: Name, args: ToolArguments<Name>): Promise<ToolResult<Name>>;
  /** Give a `key` that is kept with the typed text, if the write must not be repeated even after a reload. */
  write<Name extends ToolName>(
    name: Name,
    args: ToolArguments<Name>,
    key?: string,
  ): Promise<ToolResult<Name>>;
  /** Whether a writing tool would be allowed. A control for one that would not is left out. */
  can(tool: ToolName): boolean;
  /** Goes to a page of the console. */
  open(path: string): void;
  /** A chat app carries only tool calls, so it cannot list members. */
  suggestMembers?: Suggest;
  timeZone: string;
}

export const Backend = createContext<Backend | undefined>(undefined);

export function useBackend(): Backend {
  const backend = useContext(Backend);
  if (!backend) throw new Error("No backend is provided");
  return backend;
}
