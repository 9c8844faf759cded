const SPEC = `# Checkout

Customers pay on **one page**, without making an account.

## Payments

Cards are charged when the order ships. A declined card is tried once more.

| Method | Fee | Launch |
| --- | --- | --- |
| Card | 1.4% | Yes |
| Bank transfer | 0.20 | Later |

## Errors

- Say what went wrong, beside the field
- Keep whatever was typed
- Log the \`request_id\`, never the card

## Open questions

Should refunds need approval? See [the plan](../plan.md).
`;

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);

const PLAN = {
  launch: { title: "Launch the one-page checkout", priority: 5, due: inDays(12) },
  provider: {
    title: "Choose a payment provider",
    priority: 4,
    parent_id: "launch",
    labels: ["payments"],
  },
  cards: {
    title: "Take card payments",
    description:
      "Charge through the provider's API.\n\n- Store only its token\n- Cover a declined card with a test",
    priority: 5,
    parent_id: "launch",
    blocked_by: ["provider"],
    labels: ["payments"],
    docs: ["specs/checkout.md#Payments"],
  },
  form: { title: "Build the address form", priority: 4, parent_id: "launch", labels: ["web"] },
  receipts: {
    title: "Email a receipt after each order",
    priority: 3,
    parent_id: "launch",
    blocked_by: ["cards"],
  },
  flow: {
    title: "Test the whole flow in a browser",
    priority: 3,
    parent_id: "launch",
    blocked_by: ["cards", "form"],
  },
  refunds: {
    title: "Decide whether refunds need approval",
    priority: 4,
    labels: ["payments"],
    assignee: "admin",
  },
  images: { title: "Shrink the product images", priority: 2, labels: ["web", "speed"] },
  tax: {
    title: "Fix rounding of tax on split orders",
    priority: 4,
    parent_id: "launch",
    labels: ["bug"],
    due: inDays(2),
  },
  search: { title: "Index the catalogue for search", priority: 3, labels: ["speed"] },
  runtime: { title: "Upgrade the build to Node 24", priority: 2 },
  coupons: { title: "Stack several coupons", priority: 1 },
};

/** Fills a workspace with a project that three agents are in the middle of. */
export async function furnish({ agent, docket }) {
  await docket.call("write_document", { doc_id: "specs/checkout.md", content: SPEC });
  for (const doc_id of ["plan.md", "specs/refunds.md", "research/providers.md"])
    await docket.call("write_document", { doc_id, content: "# Draft\n" });
  await docket.call("create_tasks", {
    tasks: Object.entries(PLAN).map(([ref, task]) => ({ ref, ...task })),
  });

  async function work(name, task_id, update) {
    const { claim } = await agent.call("claim_task", {
      task_id,
      agent: name,
      lease_seconds: 600 + 170 * task_id,
    });
    if (update) await agent.call("update_task", { task_id, claim, ...update });
  }
  await work("backend-1", 2, {
    status: "completed",
    note: "Compared three providers on fees and uptime.",
  });
  await work("frontend", 11, { status: "completed" });
  await docket.call("update_task", { task_id: 12, status: "cancelled" });
  await work("backend-1", 3, { note: "Charging works in the sandbox. Declines are next." });
  await work("frontend", 4);
  await work("backend-2", 10);
  await docket.call("update_task", {
    task_id: 7,
    status: "waiting",
    note: "Approve refunds over 200 by hand?",
  });
  await docket.call("edit_document", {
    doc_id: "specs/checkout.md",
    old_str: "when the order ships",
    new_str: "at once",
  });
}
