// The top of the page: how the work stands, and how far what is shown can be trusted.
import { ActionButton, generalActions } from "./actions.js";
import { secondsUntil } from "./clock.js";
import { canNotify, notifying, switchNotifying } from "./notify.js";
import { Time, classes, html } from "./parts.js";
import { state } from "./state.js";
import { count, describe, items, number } from "./text.js";

export function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
}

export function link() {
  const { trouble, overview } = state;
  if (trouble?.lost) return "Disconnected";
  if (trouble || overview?.stale) return "Stale";
  return overview ? "Live" : "Connecting";
}

function Progress({ columns, pace }) {
  const counted = ["done", "review", "claimed", "ready", "blocked", "failed"].map((name) => columns.find((column) => column.state === name));
  const all = counted.reduce((sum, column) => sum + column.count, 0);
  return html`<div id="progress">${all > 0 && html`
    <p><span><strong>${number(counted[0].count)}</strong> of ${count(all, "task")} done</span><span class=${pace?.late ? "pace late" : "pace"}>${pace?.text}</span></p>
    <div class="bar" aria-hidden="true">${counted.filter((column) => column.count).map((column) =>
      html`<span class=${column.state} style=${{ "--share": column.count }} title="${column.title}: ${column.count}" />`)}</div>`}
  </div>`;
}

const bell = html`<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M3 11.5c1-1 1.2-2.4 1.2-4.7a3.8 3.8 0 0 1 7.6 0c0 2.3.2 3.700 1.200 4.700zM6.700 13.8h2.600" /></svg>`;

export const Header = ({ o }) => html`<header>
  <div class="brand">
    <img src="icon.svg" alt="" />
    <div><h1 class="name">${o?.project ?? "collab"}</h1><p class="name muted" title="Session ${o?.session}">${o?.me && `you are ${o.me}`}</p></div>
  </div>
  ${o && html`<${Progress} columns=${o.columns} pace=${o.pace} />`}
  ${o?.deadline && html`<div id="deadline" role="timer" class=${classes(secondsUntil(o.deadline) < 3600 && "near")}>
    <${Time} at=${o.deadline} as="countdown" /><${Time} at=${o.deadline} as="deadline" />
  </div>`}
  <div class="tools">
    <span id="link">${link()}</span>
    ${o?.me && canNotify() && html`<button id="notify" class="icon" aria-pressed=${notifying()} onClick=${switchNotifying}
      title="Notify me when something needs me" aria-label="Notify me when something needs me">${bell}</button>`}
    <button class="icon" title="Switch between light and dark (t)" aria-label="Switch between light and dark" onClick=${switchTheme}>◐</button>
  </div>
  <div id="actions" class="buttons" tabindex="-1">
    ${generalActions().map((action) => html`<${ActionButton} key=${action.op} action=${action} primary=${action.op === "task add"} />`)}
  </div>
</header>`;

export function Banner({ o }) {
  const { trouble } = state;
  const age = o?.synced_at && html`This is the state from <${Time} at=${o.synced_at} />. `;
  const parts = [
    trouble?.lost && ["Disconnected. ", age, "If collab board has stopped, start it again and open its new address. "],
    trouble && !trouble.lost && [`${describe(trouble)} `, age],
    !trouble && o?.stale && [`${o.why_stale} `, age, o.queued > 0 && `${count(o.queued, "change")} will be sent when it is back. `],
    o?.ended && "This session has ended. ",
    o?.frozen && `${o.frozen} `,
    o?.bases?.filter((base) => base.health === "red").map((base) => `${base.branch} ${base.text}, so nothing lands on it; ${base.fix} is to mend it. `).join(""),
    o?.broken.total > 0 && `${count(o.broken.total, "file")} on the state branch cannot be read: ${items(o.broken).join(", ")}.`,
  ].filter(Boolean);
  return parts.length > 0 && html`<p id="banner" role="alert">${parts}</p>`;
}
