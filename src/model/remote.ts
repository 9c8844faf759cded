/** An object as seen over RPC. The runtime's own mapping splits an `Outcome` past inference. */
export type Remote<Local> = {
  [Name in keyof Local]: Local[Name] extends (...args: infer Args) => infer Reply
    ? (...args: Args) => Promise<Awaited<Reply>>
    : never;
};
