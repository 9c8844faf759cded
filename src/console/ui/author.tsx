/** An agent may choose any name, so that is shown with its credential's. */
export function Author({ name, credential }: { name: string; credential: string | undefined }) {
  return (
    <>
      <b>{name}</b>
      {credential && <span class="via"> via {credential}</span>}
    </>
  );
}
