export { Agent } from "./agent.ts";
export type {
  AgentEvent,
  AgentOptions,
  Policy,
  RunResult,
  ServerAddress,
  Stop,
  Totals,
} from "./types.ts";
