// What a member can do: the buttons, the dialogs behind them, and the request that they send.
import { avatar, byId, html } from "./dom.js";

const dialog = byId("dialog");
let toastTimer;
// The operations' own descriptions, which come with each overview.
let actions = [];

export const setActions = (described) => (actions = described);

function toast(text, failed) {
  const element = byId("toast");
  element.textContent = text;
  element.className = failed ? "shown failed" : "shown";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.className = ""), failed || text.includes("\n") ? 10000 : 4000);
}

export const describe = (error) => `${error.message} ${error.hint}`;

// Sends an action, and returns what went wrong, if anything.
async function send(request, button) {
  if (button.ariaBusy === "true") return "Still sending…";
  button.ariaBusy = "true";
  try {
    const response = await fetch("action", { method: "POST", body: JSON.stringify(request) });
    const { outcome, error } = await response.json();
    if (error) return describe(error);
    toast(outcome);
    return "";
  } catch {
    return "The board did not answer. Check that collab board is running, and look at the feed before trying again.";
  } finally {
    button.ariaBusy = "false";
  }
}

function open(title, ...content) {
  dialog.replaceChildren(html("h2", { id: "dialog-title" }, title), ...content.flat().filter(Boolean));
  if (!dialog.open) dialog.showModal();
}

const closeButton = (label) => html("button", { type: "button", click: () => dialog.close() }, label);

function control(input) {
  const attributes = { name: input.name, title: input.help, required: input.required && "" };
  if (input.choices) return html("select", attributes, (input.required ? input.choices : ["", ...input.choices]).map((choice) => html("option", choice)));
  if (input.long) return html("textarea", attributes, { rows: 3 });
  return html("input", attributes, { type: input.number ? "number" : "text", autocomplete: "off" });
}

const quote = (subject) => html("blockquote",
  subject.from && html("p.muted", `From ${subject.from}${subject.task ? `, on ${subject.task}` : ""}`),
  html("p", subject.text ?? subject.title), subject.why && html("p.muted", subject.why));

// A refused action leaves its form open, so that what was typed is not lost.
function openForm(action, subject) {
  const controls = action.inputs.map(control);
  const fields = (required) => action.inputs.map((input, at) => input.required === required && html("label", html("span", input.label), controls[at])).filter(Boolean);
  const choose = (choice) => html("button.choice", { type: "button", click: () => { controls[0].value = choice; controls[0].focus(); } }, choice);
  const problem = html("p.problem", { role: "alert" });
  const button = html("button.primary", action.label);
  const submit = async (event) => {
    event.preventDefault();
    problem.textContent = await send({ op: action.op, id: subject?.id, values: Object.fromEntries(new FormData(form)) }, button);
    if (!problem.textContent && form.isConnected) dialog.close();
  };
  const keydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const form = html("form", { submit, keydown },
    subject && quote(subject),
    fields(true),
    subject?.alternatives && html("div.choices", html("span.muted", "Also considered"), subject.alternatives.map(choose)),
    fields(false).length > 0 && html("div.fields", fields(false)),
    action.note && html("p.muted", action.note),
    problem, html("div.buttons", closeButton("Cancel"), button));
  open(name(action, subject), form);
  controls[0].focus();
}

const name = (action, subject) => (subject ? `${action.label} ${subject.id}` : action.label);

async function start(action, subject, button) {
  if (action.inputs.length) return openForm(action, subject);
  const inDialog = dialog.contains(button);
  const problem = await send({ op: action.op, id: subject?.id }, button);
  if (inDialog) dialog.close();
  if (problem) toast(problem, true);
}

const starts = (action, subject) => ({ click: ({ currentTarget }) => start(action, subject, currentTarget) });

export function buttons(subject) {
  return (subject.actions ?? []).flatMap((op) => actions.filter((action) => action.op === op)).map((action) =>
    html("button", starts(action, subject), { "data-key": `${action.op} ${subject.id}`, "aria-label": name(action, subject) }, action.label, action.inputs.length > 0 && "…"));
}

// The actions that apply to nothing in particular stand in the header, and have a key.
export function headerButtons(mayAct, unoffered = []) {
  return actions.filter((action) => mayAct && !action.targeted && !unoffered.includes(action.op)).map((action) =>
    html("button.primary", starts(action), { "aria-keyshortcuts": action.key, title: `${action.label} (${action.key})` }, action.label));
}

export function showTask(task, column) {
  const facts = [
    ["State", column.title + (task.rework?.length ? ", needs rework" : "")],
    ["Who", task.who && [avatar(task.who), task.who]],
    ["Type", task.type],
    ["Priority", task.priority],
    ["Waits for", task.waits_for?.join(", ")],
    ["Latest note", task.note],
  ].filter(([, value]) => value);
  open([html("span.id", task.id), " ", task.title],
    task.body && html("p.body", task.body),
    html("dl", facts.map(([name, value]) => [html("dt", name), html("dd", value)])),
    html("p.muted", "All of it: ", html("code", `collab task show ${task.id}`)),
    html("div.buttons", closeButton("Close"), buttons(task)));
}
