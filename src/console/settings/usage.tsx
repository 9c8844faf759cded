import type { Usage as Used } from "../../model/usage.ts";
import { useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { Loaded } from "../ui/states.tsx";
import { dayOf } from "../ui/time.tsx";
import { sizeOf } from "../ui/words.ts";
import { Section } from "./section.tsx";

const DAYS = 30;

export function Usage() {
  const dates = Array.from({ length: DAYS }, (_, at) =>
    new Date(Date.now() - (DAYS - 1 - at) * 86_400_000).toISOString().slice(0, 10),
  );
  const query = useQuery(["usage"], () =>
    docket.request<Used>("GET", `/v1/usage?from=${dates[0]}`),
  );
  return (
    <Section title="Usage" about={`The last ${DAYS} days.`}>
      <Loaded query={query}>
        {({ days, storage_bytes, limits }) => {
          const sum = (kind: "reads" | "writes") =>
            days.reduce((total, day) => total + day[kind], 0).toLocaleString();
          const calls = new Map(days.map(({ day, reads, writes }) => [day, reads + writes]));
          const most = Math.max(1, ...calls.values());
          return (
            <div class="box usage">
              <dl>
                <div>
                  <dt>Reads</dt>
                  <dd>{sum("reads")}</dd>
                </div>
                <div>
                  <dt>Writes</dt>
                  <dd>{sum("writes")}</dd>
                </div>
                <div>
                  <dt>Stored, of {sizeOf(limits.storage_bytes)}</dt>
                  <dd>{sizeOf(storage_bytes)}</dd>
                </div>
              </dl>
              <div class="chart" role="img" aria-label={`Calls by day, at most ${most}`}>
                {dates.map((day) => (
                  <i
                    title={`${dayOf(day, "UTC")}: ${calls.get(day) ?? 0} calls`}
                    style={{ height: `${(100 * (calls.get(day) ?? 0)) / most}%` }}
                  />
                ))}
              </div>
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}
