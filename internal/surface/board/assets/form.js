// An action's form, made from its operation's description. What is typed is a draft, which outlives it.
import { useLayoutEffect, useRef } from "./lib/hooks.js";
import { actionName, send } from "./actions.js";
import { Passages, Said, TaskState } from "./detail.js";
import { Dialog } from "./dialog.js";
import { classes, html } from "./parts.js";
import { detailOf, put, state, update } from "./state.js";
import { items } from "./text.js";

function Field({ input, value, wide, locked, onChange }) {
  const shared = { name: input.name, title: input.help, required: input.required, onInput: ({ target }) => onChange(target.value) };
  if (input.switch) {
    return html`<label class="switch"><input type="checkbox" name=${input.name} checked=${value === "true"} disabled=${locked}
      onInput=${({ target }) => onChange(String(target.checked))} />${input.label}</label>`;
  }
  let control = html`<input ...${shared} value=${value} readOnly=${locked} autocomplete="off" inputmode=${input.number ? "numeric" : undefined} list=${input.names ? "names" : undefined} />`;
  if (input.long) control = html`<textarea ...${shared} value=${value} readOnly=${locked} rows=${wide ? 3 : 1} />`;
  if (input.choices) control = html`<select ...${shared} value=${value || input.choices[0]} disabled=${locked}>${input.choices.map((choice) => html`<option value=${choice}>${choice}</option>`)}</select>`;
  return html`<label class=${classes(wide && "wide")}><span>${input.label}</span>${control}</label>`;
}

function Names() {
  const names = items(state.overview.people).flatMap((person) => [person.handle, ...items(person.agents).map((agent) => agent.name)]);
  return html`<datalist id="names">${[...new Set(names)].map((name) => html`<option value=${name} />`)}</datalist>`;
}

// An alternative takes the place of another, but goes after the user's own words.
function Alternatives({ choices, typed, onChange }) {
  const choose = (choice) => onChange(!typed.trim() || choices.includes(typed) ? choice : `${typed}\n${choice}`);
  return html`<div class="choices"><span class="muted">Also considered</span>${choices.map((choice) =>
    html`<button type="button" class="choice" onClick=${() => choose(choice)}><span class="cut">${choice}</span></button>`)}</div>`;
}

const close = () => update({ form: null });

export function Form({ form: { key, action, subject } }) {
  const detail = detailOf(subject?.ref), draft = state.drafts[key] ?? {}, sending = !!state.sending[key];
  const [first] = action.inputs, element = useRef();
  // The form waits for the values that it starts with, and keeps them to tell what a teammate changes.
  const ready = !subject?.ref || !!detail;
  const startedWith = useRef();
  startedWith.current ??= detail?.values;
  useLayoutEffect(() => (first ? element.current.elements[first.name] : element.current.querySelector(".primary"))?.focus(), [ready]);

  const valueOf = (input) => draft[input.name] ?? detail?.values?.[input.name] ?? "";
  const change = (input) => (value) => !sending && put("drafts", key, { ...state.drafts[key], [input.name]: value });
  const overtaken = detail?.item && (detail.item.revision ?? 0) !== (subject.revision ?? 0);
  const changedMeanwhile = action.inputs.filter(({ name }) => name in draft && startedWith.current?.[name] !== detail?.values?.[name]);

  // Only what the user touched is sent, so that a teammate's change to another field stands.
  const submit = (on) => element.current.reportValidity() && send(action, on,
    Object.fromEntries(action.inputs.filter((input) => input.required || input.name in draft).map((input) => [input.name, valueOf(input)])));
  const onSubmit = (event) => {
    event.preventDefault();
    if (ready) submit(subject);
  };
  const onKeyDown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onSubmit(event);
  const discard = () => {
    put("drafts", key);
    put("refusals", key);
    close();
  };
  return html`<${Dialog} id="form" title=${actionName(action, subject)} topmost onClose=${close}>
    <form ref=${element} onSubmit=${onSubmit} onKeyDown=${onKeyDown}>
      <div class="content">
        ${detail?.task && html`<blockquote><p class="cut">${detail.task.title}</p><${TaskState} task=${detail.task} /></blockquote>`}
        ${detail?.item && html`<blockquote><${Said} item=${detail.item} /><${Passages} of=${detail} /></blockquote>`}
        ${ready ? html`<div class="fields">${action.inputs.map((input, at) =>
          html`<${Field} key=${input.name} input=${input} wide=${at < 2} value=${valueOf(input)} locked=${sending} onChange=${change(input)} />`)}</div>` : html`<p class="muted">Reading…</p>`}
        ${detail?.item?.alternatives && html`<${Alternatives} choices=${detail.item.alternatives} typed=${valueOf(first)} onChange=${change(first)} />`}
        ${action.note && html`<p class="muted">${action.note}</p>`}
        <${Names} />
      </div>
      <div class="bottom">
        ${changedMeanwhile.map((input) => html`<p class="warning">${input.label} has changed since you began, and sending replaces this: ${detail?.values?.[input.name]}</p>`)}
        ${overtaken && !sending
          ? html`<p class="problem" role="alert">${detail.item.from} has overridden ${subject.id} since you began; their decision is shown above.${" "}
              <button type="button" class="replace" onClick=${() => submit(detail.item)}>Replace it with mine</button></p>`
          : html`<p class="problem" role="alert">${state.refusals[key] ?? detail?.problem}</p>`}
        <div class="buttons">
          ${state.drafts[key] && !sending && html`<button type="button" class="link muted discard" onClick=${discard}>Discard draft</button>`}
          <button type="button" onClick=${close}>Close</button>
          <button class="primary" aria-busy=${sending} disabled=${overtaken && !sending}>${sending ? "Sending…" : action.label}</button>
        </div>
      </div>
    </form>
  <//>`;
}
