// What a member can do: the buttons, the request that they send, and the notice of how it went.
import { useLayoutEffect, useRef } from "./lib/hooks.js";
import { ask } from "./follow.js";
import { classes, html } from "./parts.js";
import { put, state, update } from "./state.js";
import { describe } from "./text.js";

// Nobody can have read a card that has been in its place for less than this many milliseconds.
const timeToRead = 700;
const briefNotice = 5000;

export const actionKey = (action, subject) => `${action.op} ${subject?.id ?? ""}`.trim();

export const actionName = (action, subject) => (subject?.ref ? `${action.label} ${subject.id}` : action.label);

export const dismiss = (gone) => update({ notices: state.notices.filter((notice) => !gone(notice)) });

// A refusal, or an outcome with a warning, stays until it is dismissed.
function tell(notice) {
  update({ notices: [...state.notices.filter((other) => other.key !== notice.key), notice] });
  if (!notice.failed && !notice.text.includes("\n")) setTimeout(() => dismiss((other) => other === notice), briefNotice);
}

async function post(request) {
  try {
    return await (await fetch("action", { method: "POST", body: JSON.stringify(request) })).json();
  } catch {
    return { error: { message: "The board did not answer, so this may or may not have been done.", hint: "Check that collab board is running, and look at the feed before trying again." } };
  }
}

// Sends an action on a subject as it was shown. Whatever is open by the time of the answer is left
// alone, unless it is this action's own form.
export async function send(action, subject, values) {
  const key = actionKey(action, subject);
  if (state.sending[key]) return;
  put("refusals", key);
  put("sending", key, true);
  const { outcome, error } = await post({ op: action.op, id: subject?.id, revision: subject?.revision, values });
  const inSight = state.form?.key === key;
  put("sending", key);
  if (error) {
    put("refusals", key, describe(error));
    if (!inSight) tell({ key, failed: true, text: `${actionName(action, subject)}: ${describe(error)}`, reopen: values && (() => openForm(action, subject)) });
  } else {
    if (inSight) update({ form: null });
    put("drafts", key);
    tell({ key, text: outcome });
  }
  ask(); // A write that is only queued changes the overview, but not its version.
}

export function openForm(action, subject) {
  const key = actionKey(action, subject);
  dismiss((notice) => notice.key === key);
  ask({ form: { key, action, subject } });
}

// Where an element is in the layout, however that is scrolled.
function placeOf(element) {
  let [x, y] = [0, 0];
  for (let at = element; at; at = at.offsetParent) [x, y] = [x + at.offsetLeft, y + at.offsetTop];
  return `${x} ${y}`;
}

export function ActionButton({ action, subject, primary }) {
  const key = actionKey(action, subject), hasForm = action.form;
  const button = useRef(), settled = useRef({});
  useLayoutEffect(() => {
    const place = !hasForm && `${placeOf(button.current)} ${subject?.revision}`;
    if (place !== settled.current.place) settled.current = { place, since: performance.now() };
  });
  // A pointer aims at a place, and what is there can change. The keyboard's focus stays with its button.
  const press = ({ detail: clicks }) => {
    if (clicks > 1) return;
    if (hasForm) openForm(action, subject);
    else if (clicks === 0 || performance.now() - settled.current.since >= timeToRead) send(action, subject);
    else tell({ key, text: `Nothing was done, as that had only just moved. Press again if you mean “${actionName(action, subject)}”.` });
  };
  const drafted = state.drafts[key] && !state.sending[key], shortcut = hasForm && !subject ? action.key : undefined;
  return html`<button ref=${button} type="button" class=${classes(primary && "primary", drafted && "drafted")} data-action=${key} onClick=${press}
    aria-label=${actionName(action, subject)} aria-busy=${!!state.sending[key]} aria-keyshortcuts=${shortcut}
    title=${drafted ? "You have a draft" : shortcut && `${action.label} (${shortcut})`}>${action.label}${hasForm && subject && "…"}</button>`;
}

// The buttons for what the overview offers on a subject.
export const Actions = ({ on }) => (on.actions ?? []).flatMap((op) => state.actions.filter((action) => action.op === op))
  .map((action) => html`<${ActionButton} key=${action.op} action=${action} subject=${on} />`);

// The actions that apply to nothing in particular.
export function generalActions() {
  const { me, ended, unoffered = [] } = state.overview ?? {};
  return state.actions.filter((action) => me && !ended && !action.targeted && !unoffered.includes(action.op));
}

export const Notices = () => html`<div id="notices" role="status">${state.notices.map((notice) => html`
  <div key=${notice.key} class=${classes("notice", notice.failed && "failed")}>
    <p>${notice.text}</p>
    ${notice.reopen && html`<button type="button" onClick=${notice.reopen}>Back to your text</button>`}
    <button type="button" class="link close" aria-label="Dismiss" onClick=${() => dismiss((other) => other === notice)}>×</button>
  </div>`)}</div>`;
