// The tasks, in a column for each state.
import { useLayoutEffect, useRef } from "./lib/hooks.js";
import { secondsUntil } from "./clock.js";
import { ask, read } from "./follow.js";
import { Heading, More, Tag, Time, Who, classes, html } from "./parts.js";
import { state } from "./state.js";
import { few, items, number } from "./text.js";

// A lease is renewed all the time, so a card shows it only this many seconds before its end.
const soon = 120;

const isOver = (task) => task.state === "done" || task.state === "cancelled";

// Whoever has let a lease run out is named, but not shown as holding the task.
export const TaskMarks = ({ task, brief }) => html`
  ${task.lapsed ? html`<${Tag} tone="alarm">${task.who}'s claim ${task.lapsed}<//>` : html`<${Who} name=${task.who} />`}
  ${!isOver(task) && html`
    ${task.blocked_by && html`<span class="name">after ${few(task.blocked_by)}</span>`}
    ${task.for && !task.who && html`<span class="name">for ${task.for}</span>`}
    ${task.critical && html`<${Tag} tone="critical" title="On the longest chain of unfinished tasks">critical<//>`}
    ${task.rework && html`<${Tag} tone="alarm">rework<//>`}
    ${task.priority > 0 && html`<${Tag} title="Priority">↑${task.priority}<//>`}
    ${task.type !== "coding" && html`<${Tag}>${task.type}<//>`}
    ${task.labels?.map((label) => html`<${Tag}>${label}<//>`)}`}
  ${!task.lapsed && (!brief || secondsUntil(task.expires_at) < soon) && html`<${Time} at=${task.expires_at} as="left" />`}`;

const Card = ({ task, named }) => html`<button class=${classes("task", named && "named")} data-task=${task.id} onClick=${() => read(task.ref)}>
  <span class="cut"><span class="id">${task.id}</span> ${task.title}</span>
  <span class="meta wrap"><${TaskMarks} task=${task} brief /></span>
  ${task.state === "failed" && task.note && html`<span class="cut why">${task.note}</span>`}
</button>`;

const whenEmpty = { claimed: "Nobody holds a task.", ready: "Nothing is ready.", blocked: "Nothing is blocked.", done: "Nothing is done yet." };

const Column = ({ column, named }) => html`<div class="column ${column.state}" data-state=${column.state}>
  <h3><span class="dot" />${column.title}<span class="count">${column.total < column.count && `${number(column.total)} of `}${number(column.count)}</span></h3>
  <div class="stack scroll">
    ${items(column).map((task) => html`<${Card} key=${task.id} task=${task} named=${task.id === named} />`)}
    ${!column.total && html`<p class="empty">${whenEmpty[column.state]}</p>`}
    <${More} of=${column} />
  </div>
</div>`;

const welcome = html`<div class="welcome">
  <h3>No tasks yet</h3><p>Pool everyone's ideas and turn them into tasks, or add one directly.</p>
  <pre>${'collab brainstorm add ideas.md\ncollab brainstorm consolidate\ncollab task add "Login form"'}</pre>
</div>`;

// Arrow keys move among the cards, so that Tab need not visit each of them.
function moveFocus(event) {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step || !event.target.matches(".task")) return;
  event.preventDefault();
  const columns = [...event.currentTarget.children].map((column) => [...column.querySelectorAll(".task")]).filter((cards) => cards.length);
  const x = columns.findIndex((cards) => cards.includes(event.target)), y = columns[x].indexOf(event.target);
  const cards = columns[x + step[0]];
  cards?.[Math.min(y + step[1], cards.length - 1)]?.focus();
}

export function Tasks({ columns, named }) {
  const hasNamed = (column) => items(column).some((task) => task.id === named);
  const shown = columns.filter((column) => column.total || !state.filter && whenEmpty[column.state]).toSorted((a, b) => hasNamed(b) - hasNamed(a));
  const cancelled = columns.find((column) => column.state === "cancelled").count;
  // Enter in the filter goes to the first card, once the cards are those that match what was typed.
  const entered = useRef(false);
  const focusFirst = () => {
    if (!entered.current || state.filtered !== state.filter) return;
    entered.current = false;
    if (document.activeElement.id === "filter") document.querySelector("#columns .task")?.focus();
  };
  useLayoutEffect(focusFirst);
  const toFirst = (event) => {
    entered.current = event.key === "Enter" || event.key === "ArrowDown";
    if (entered.current) event.preventDefault();
    focusFirst();
  };
  return html`<section id="tasks" aria-label="Tasks" tabindex="-1">
    <${Heading} title="Tasks">
      ${cancelled > 0 && !state.filter && html`<button class="link more" onClick=${() => ask({ filter: "cancelled" })}>${number(cancelled)} cancelled</button>`}
      <input id="filter" type="search" placeholder="Id, title, person or label  /" aria-label="Filter tasks" autocomplete="off" maxlength="200"
        value=${state.filter} onInput=${({ target }) => ask({ filter: target.value })} onKeyDown=${toFirst} />
    <//>
    ${columns.every((column) => !column.count) ? welcome : html`<div id="columns" onKeyDown=${moveFocus}>
      ${shown.map((column) => html`<${Column} key=${column.state} column=${column} named=${named} />`)}
      ${!shown.length && html`<p class="empty">No task matches.</p>`}
    </div>`}
  </section>`;
}
