/** A tool as its MCP server lists it. */
export interface ServedTool {
  name: string;
  description?: string | undefined;
  inputSchema: {
    properties?: Record<string, unknown> | undefined;
    required?: string[] | undefined;
  };
  annotations?:
    | { readOnlyHint?: boolean | undefined; idempotentHint?: boolean | undefined }
    | undefined;
}

export type Arguments = Record<string, unknown>;

/** What the model is told of a call. */
export interface Observation {
  ok: boolean;
  text: string;
}

/** An MCP server at a URL, or a program that speaks MCP on its standard input and output. */
export type ServerAddress =
  | {
      url: string;
      key?: string | undefined;
      fetch?: (url: string | URL, init?: RequestInit) => Promise<Response>;
    }
  | { command: string; args?: string[]; env?: Record<string, string> };

export interface Policy {
  /** Run writes without asking. */
  yes?: boolean | undefined;
  readOnly?: boolean | undefined;
  /** Tools that run without asking. */
  allow?: string[] | undefined;
  /** Tools that never run. This outranks the rest. */
  deny?: string[] | undefined;
  /** Asked about any other write. Without it, those are refused. */
  ask?: ((tool: string, args: Arguments) => Promise<boolean>) | undefined;
}

export interface AgentOptions {
  server: ServerAddress;
  /** An OpenAI-compatible API, up to the part before /chat/completions. */
  baseUrl: string;
  apiKey?: string | undefined;
  /** In order of preference. */
  models: string[];
  summaryModel?: string | undefined;
  system?: string | undefined;
  temperature?: number | undefined;
  /** For each reply of the model. */
  maxTokens?: number | undefined;
  policy?: Policy | undefined;
  /** Dollars for a million tokens, by model. */
  prices?: Record<string, { input: number; output: number }> | undefined;
  /** For each run. */
  budget?: {
    steps?: number | undefined;
    seconds?: number | undefined;
    tokens?: number | undefined;
    cost?: number | undefined;
  };
  /** Rest a model once it has cost this many dollars. */
  switchAtCost?: number | undefined;
  coolDownSeconds?: number | undefined;
  /** How much the model can read at once. */
  contextTokens?: number | undefined;
  summariseEvery?: number | undefined;
  observationCharacters?: number | undefined;
  backoffMs?: number | undefined;
  /** All are on unless set to false, which is how the benchmark measures each. */
  defences?: { retry?: boolean; repair?: boolean; context?: boolean };
  onEvent?: ((event: AgentEvent) => void) | undefined;
}

export interface Totals {
  steps: number;
  calls: number;
  failedCalls: number;
  retries: number;
  repairs: number;
  tokens: number;
  /** Absent unless prices were given. */
  cost?: number;
  ms: number;
}

export type Stop =
  | "done"
  | "steps"
  | "seconds"
  | "tokens"
  | "cost"
  | "repeating"
  | "cut_off"
  | "interrupted"
  | "error";

export interface RunResult {
  stop: Stop;
  /** The model's answer when it is done; otherwise why the run stopped. */
  text: string;
  totals: Totals;
}

export type AgentEvent =
  | { type: "text"; text: string }
  | {
      type: "reply";
      model: string;
      inputTokens: number;
      outputTokens: number;
      cost: number;
      ms: number;
    }
  | { type: "call"; tool: string; args: Arguments }
  | ({ type: "result"; tool: string } & Observation)
  | { type: "retry"; of: string; reason: string; pauseMs: number }
  | { type: "repair"; tool: string; by: "mending" | "model" }
  | { type: "switch"; to: string; reason: string }
  | { type: "compaction"; how: "summarised" | "dropped" | "shortened"; messages: number }
  | ({ type: "end" } & RunResult);

export type Emit = (event: AgentEvent) => void;
