// Words and numbers.
export const number = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const few = (all) => all.slice(0, 4).join(", ") + (all.length > 4 ? ` and ${number(all.length - 4)} more` : "");

export const items = (list) => list?.items ?? [];

export const describe = (error) => `${error.message} ${error.hint}`.trim();

const kinds = {
  override: "Overridden", lease_lost: "Lease lost", question: "Question", blocked: "Waiting on you",
  escalation: "Escalation", flag: "Decision", conflict: "Collision",
};

export const labelOf = (item) => (kinds[item.kind] ?? "Message") + (item.ref?.startsWith("flag:") ? ` ${item.id}` : "");

// A decision that is overridden becomes another item, with buttons of its own.
export const keyOf = (item) => `${item.id || item.from} ${item.revision ?? 0}`;
