// What wants a person's attention: their needs, the team's open decisions, and what they have missed.
import { useState } from "./lib/hooks.js";
import { Actions } from "./actions.js";
import { read } from "./follow.js";
import { Events, Folded, Heading, More, TaskLink, Time, Who, html } from "./parts.js";
import { count, items, keyOf, labelOf, number } from "./text.js";

export const QueuedAnswer = ({ item }) => item.queued_answer &&
  html`<p class="queued"><strong>Your answer is queued</strong>, and goes out once the remote answers: ${item.queued_answer}</p>`;

export function Item({ item }) {
  const text = html`<span class="cut text">${item.text}</span>${item.why && html`<span class="cut why">${item.why}</span>`}`;
  return html`<article class="item ${item.kind}" data-item=${item.id} tabindex="-1">
    <div class="meta">
      <span class="kind">${labelOf(item)}</span><${Who} name=${item.from} />
      ${item.ref?.startsWith("flag:") && html`<${TaskLink} id=${item.task} />`}<${Time} at=${item.since} />
    </div>
    ${item.ref ? html`<button class="link" title="Read all of it" onClick=${() => read(item.ref)}>${text}</button>` : html`<${Folded}>${item.text}<//>`}
    <${QueuedAnswer} item=${item} />
    <div class="buttons">
      <${Actions} on=${item} />
      <span class="muted">${item.status ?? (item.resting > 0 && `${count(item.resting, "task")} ${item.resting === 1 ? "rests" : "rest"} on it`)}</span>
    </div>
  </article>`;
}

// A list shows its first few cards whole, and unfolds: a card in a box that scrolls can hide its buttons.
function Cards({ list, first }) {
  const [all, setAll] = useState(false);
  const shown = all ? items(list) : items(list).slice(0, first);
  return html`<div class="cards">${shown.map((item) => html`<${Item} key=${keyOf(item)} item=${item} />`)}</div>
    ${all ? html`<${More} of=${list} />` : list.total > first && html`<button class="link more" onClick=${() => setAll(true)}>and ${number(list.total - first)} more…</button>`}`;
}

export function Needs({ needs, me }) {
  let content = html`<${Heading} title="Needs you" total=${needs.total} /><${Cards} list=${needs} first=${6} />`;
  if (!needs.total) content = html`<p class="clear">Nothing needs you right now.</p>`;
  if (!me) content = html`<p class="empty">You are looking on. Run <code>collab join</code> to act from here.</p>`;
  return html`<section id="needs" aria-label="Needs you" tabindex="-1">${content}</section>`;
}

// The decisions that are among the viewer's needs are not shown twice.
export function Decisions({ flags, needs }) {
  const needed = new Set(items(needs).map((need) => need.ref));
  const others = items(flags).filter((flag) => !needed.has(flag.ref));
  const list = { items: others, total: flags.total - (items(flags).length - others.length) };
  return list.total > 0 && html`<section id="flags" aria-label="Open decisions" tabindex="-1">
    <${Heading} title=${list.total < flags.total ? "Other open decisions" : "Open decisions"} total=${list.total} />
    <${Cards} list=${list} first=${2} />
  </section>`;
}

const tones = { landed: "done", failed: "failed", decided: "decision", overridden: "escalation" };

export function Recap({ recap }) {
  const [open, setOpen] = useState();
  const group = recap?.groups.find((it) => it.title === open);
  return recap && html`<section id="recap" aria-label="Since you last looked" tabindex="-1">
    <div class="summary">
      <h2>${recap.since ? "Since you last looked" : "So far"}</h2><${Time} at=${recap.since} />
      ${recap.groups.map((it) => html`<button key=${it.title} class="chip ${tones[it.title] ?? "message"}" aria-expanded=${it === group}
        onClick=${() => setOpen(it === group ? null : it.title)}>${number(it.total)}${recap.partial && "+"} ${it.title}</button>`)}
      <span class="buttons"><${Actions} on=${recap} /></span>
    </div>
    ${group && html`<div class="scroll"><${Events} entries=${items(group)} /><${More} of=${group} /></div>`}
  </section>`;
}
