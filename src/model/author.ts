/** An author as prose shows it. An agent may choose any name, so that comes with its credential's. */
export function byline(name: string, credential: string | null | undefined): string {
  return credential ? `${name} (via ${credential})` : name;
}

/** The author of a row of `list_changes`. */
export function bylineOfChange({
  agent,
  actor,
}: {
  agent?: string | undefined;
  actor: { name: string };
}): string {
  return agent ? byline(agent, actor.name) : actor.name;
}
