// The small parts that panels and dialogs share. Values in a template become text, never markup.
import htm from "./lib/htm.js";
import { useEffect, useState } from "./lib/hooks.js";
import { h } from "./lib/preact.js";
import { secondsUntil, wordings } from "./clock.js";
import { ask, read } from "./follow.js";
import { state } from "./state.js";
import { items, number } from "./text.js";

export const html = htm.bind(h);

export const classes = (...names) => names.filter(Boolean).join(" ");

const clocks = new Set();
setInterval(() => clocks.forEach((tick) => tick()), 1000);

// A time that keeps itself up to date, in one of the clock's wordings.
export function Time({ at, as = "ago" }) {
  const words = () => at && wordings[as](secondsUntil(at));
  const [, show] = useState();
  useEffect(() => {
    const tick = () => show(words());
    clocks.add(tick);
    return () => clocks.delete(tick);
  }, [at, as]);
  return at && html`<time datetime=${at} title=${new Date(at).toString()}>${words()}</time>`;
}

const hues = new Map();

// A person keeps one colour, whichever of their agents is acting. Steps of the golden angle keep
// the colours of a small team far apart.
export function hueOf(handle) {
  if (!hues.has(handle)) hues.set(handle, (330 + hues.size * 137.5) % 360);
  return hues.get(handle);
}

export function Avatar({ of }) {
  const [handle] = of.split("/");
  return html`<span class="avatar" style=${{ "--hue": hueOf(handle) }} aria-hidden="true">${[...handle][0]?.toUpperCase()}</span>`;
}

export const Who = ({ name }) => name && html`<span class="who"><${Avatar} of=${name} /><span class="name" title=${name}>${name}</span></span>`;

export const Tag = ({ tone = "plain", title, children }) => html`<span class="tag ${tone}" title=${title}>${children}</span>`;

// A task's id, which opens it. The end of a shortened list, like "+3 more", is no id.
export const TaskLink = ({ id, tone }) => id && (id.startsWith("+")
  ? html`<span class="id">${id}</span>`
  : html`<button type="button" class=${classes("link id", tone)} title=${id} onClick=${() => read(`task:${id}`)}>${id}</button>`);

export const Heading = ({ title, total, children }) =>
  html`<div class="heading"><h2>${title}${total > 0 && html`<span class="count">${number(total)}</span>`}</h2>${children}</div>`;

const mostRows = 1000;

export const longer = () => ask({ rows: Math.min(state.rows * 4, mostRows) });

// The end of a list that leaves some out.
export function More({ of }) {
  const hidden = of.total - items(of).length;
  if (hidden <= 0) return null;
  return items(of).length === state.rows && state.rows < mostRows
    ? html`<button class="link more" onClick=${longer}>and ${number(hidden)} more…</button>`
    : html`<p class="more">and ${number(hidden)} more</p>`;
}

// A text that is cut to its room, until it is pressed.
export function Folded({ children }) {
  const [open, setOpen] = useState(false);
  return html`<button class=${classes("link folded", open && "unfolded")} aria-expanded=${open} onClick=${() => setOpen(!open)}><span class="cut">${children}</span></button>`;
}

export function Events({ entries }) {
  const line = (it) => {
    const text = html`<strong>${it.by}</strong> ${it.text}`;
    return it.ref ? html`<button class="link" onClick=${() => read(it.ref)}><span class="cut">${text}</span></button>` : html`<${Folded}>${text}<//>`;
  };
  const seen = {};
  const keyOf = (it) => {
    const same = `${it.at} ${it.by} ${it.text}`;
    seen[same] = (seen[same] ?? 0) + 1;
    return `${same} ${seen[same]}`;
  };
  return html`<ol class="events">${entries.map((it) => html`<li key=${keyOf(it)}><${Avatar} of=${it.by} />${line(it)}<${Time} at=${it.at} /></li>`)}</ol>`;
}
