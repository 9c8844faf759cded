// The backlog that the benchmarks fill a workspace with.

const WORDS = `account api billing cache cart checkout client config deploy email error export form
  index invoice layout login mobile order page payment profile query report search server session
  signup storage theme token upload`.split(/\s+/);

function words(seed: number, count: number): string {
  const pick = (n: number) => WORDS[(Math.imul(seed * 31 + n, 2654435761) >>> 8) % WORDS.length];
  return Array.from({ length: count }, (_, n) => pick(n)).join(" ");
}

/** Task `n`, from 1. Its title holds a word that no other has. */
export function taskAt(n: number, descriptionWords = 20) {
  return {
    title: `Fix ${words(n, 3)} ref${n}x`,
    description: words(n + 7, descriptionWords),
    priority: 1 + (n % 5),
    labels: [words(n + 3, 1)],
  };
}

/** Every tenth task is blocked by the one before it, and every tenth is a subtask. */
export function csvOf(count: number, descriptionWords?: number): Blob {
  const rows = Array.from({ length: count }, (_, index) => {
    const n = index + 1;
    const { title, description, priority, labels } = taskAt(n, descriptionWords);
    const [blocker, parent] = [0, 5].map((place) => (n % 10 === place ? `K-${n - 1}` : ""));
    return `K-${n},${title},${description},${priority},${labels},${blocker},${parent}\n`;
  });
  return new Blob([`id,title,description,priority,labels,blocked by,parent\n${rows.join("")}`]);
}
