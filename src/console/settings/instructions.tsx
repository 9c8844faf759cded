import { LIMITS } from "../../model/limits.ts";
import { useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { EditableText, type StoredText } from "../ui/editable-text.tsx";
import { Loaded } from "../ui/states.tsx";
import { Section } from "./section.tsx";

const PATH = "/v1/instructions";

async function load(): Promise<StoredText> {
  const { instructions } = await docket.request<{ instructions: string }>("GET", PATH);
  return {
    text: instructions,
    replace: (text) => docket.request("PATCH", PATH, { instructions: text }),
  };
}

export function Instructions({ canEdit }: { canEdit: boolean }) {
  const query = useQuery(["instructions"], load);
  const most = LIMITS.instructionCharacters.toLocaleString();
  return (
    <Section
      title="Instructions for agents"
      about={`Each agent is given these when it next connects. An admin may write up to ${most} characters.`}
    >
      <Loaded query={query}>
        {({ text }) => (
          <EditableText
            owner="workspace"
            name="instructions"
            current={text}
            canEdit={canEdit}
            load={load}
          >
            {text ? <p class="verbatim">{text}</p> : <p class="faint">None</p>}
          </EditableText>
        )}
      </Loaded>
    </Section>
  );
}
