// What a member can do: the buttons, the dialogs behind them, and the request that they send.
import { avatar, byId, html } from "./dom.js";

const dialog = byId("dialog");
let toastTimer;

function toast(text, failed) {
  const element = byId("toast");
  element.textContent = text;
  element.className = failed ? "shown failed" : "shown";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.className = ""), failed ? 10000 : 4000);
}

export const describe = (error) => `${error.message} ${error.hint}`;

// Sends an action, and returns what went wrong, if anything.
async function send(action, button) {
  if (button.ariaBusy === "true") return "Still sending…";
  button.ariaBusy = "true";
  try {
    const response = await fetch("action", { method: "POST", body: JSON.stringify(action) });
    const { outcome, error } = await response.json();
    if (error) return describe(error);
    toast(outcome);
    return "";
  } catch {
    return "The board did not answer. Check that `collab board` is running, and look at the feed before trying again.";
  } finally {
    button.ariaBusy = "false";
  }
}

function open(title, ...content) {
  dialog.replaceChildren(html("h2", { id: "dialog-title" }, title), ...content.flat().filter(Boolean));
  if (!dialog.open) dialog.showModal();
}

const closeButton = (label) => html("button", { type: "button", click: () => dialog.close() }, label);

const field = (label, control) => html("label", html("span", label), control);

// A refused action leaves its form open, so that what was typed is not lost.
function openForm(title, label, fields, toAction) {
  const problem = html("p.problem", { role: "alert" });
  const button = html("button.primary", label);
  const submit = async (event) => {
    event.preventDefault();
    problem.textContent = await send(toAction(Object.fromEntries(new FormData(form))), button);
    if (!problem.textContent && form.isConnected) dialog.close();
  };
  const keydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const form = html("form", { submit, keydown }, fields, problem, html("div.buttons", closeButton("Cancel"), button));
  open(title, form);
}

const textArea = () => html("textarea", { name: "text", rows: 3, required: "", autofocus: "" });

function override(item) {
  const text = textArea();
  const choose = (choice) => html("button.choice", { type: "button", click: () => { text.value = choice; text.focus(); } }, choice);
  openForm(`Override ${item.id}`, "Override", [
    html("blockquote", html("p.muted", `${item.from} decided${item.task ? `, on ${item.task}` : ""}`), html("p", item.text), item.why && html("p.muted", item.why)),
    field("Decide instead", text),
    item.alternatives && html("div.choices", html("span.muted", "Also considered"), item.alternatives.map(choose)),
    html("p.muted", "The task, and started work that depends on it, will be marked for rework."),
  ], ({ text }) => ({ verb: "override", id: item.id, text }));
}

function answer(item) {
  openForm(`Answer ${item.from}`, "Send", [html("blockquote", html("p", item.text)), field("Your answer", textArea())],
    ({ text }) => ({ verb: "answer", id: item.id, text }));
}

export function addTask() {
  openForm("Add a task", "Add", [
    field("Title", html("input", { name: "text", required: "", autofocus: "", autocomplete: "off" })),
    html("div.fields",
      field("After", html("input", { name: "after", placeholder: "T4, T7", autocomplete: "off" })),
      field("Type", html("select", { name: "type" }, ["coding", "research", "decision"].map((type) => html("option", type)))),
      field("Priority", html("input", { name: "priority", type: "number", value: "0", title: "Higher is more urgent" }))),
  ], ({ text, after, type, priority }) =>
    ({ verb: "add_task", text, type, after: after.split(/[\s,]+/).filter(Boolean), priority: Number(priority) }));
}

const labels = { claim: "Claim", accept: "Acknowledge", override: "Override…", answer: "Answer…", acknowledge: "Acknowledge" };
const forms = { override, answer };

export function buttons(subject) {
  return (subject.actions ?? []).map((verb) => {
    const click = async ({ currentTarget }) => {
      if (forms[verb]) return forms[verb](subject);
      const inDialog = dialog.contains(currentTarget);
      const problem = await send({ verb, id: subject.id }, currentTarget);
      if (inDialog) dialog.close();
      if (problem) toast(problem, true);
    };
    return html("button", { click, "data-key": `${verb} ${subject.id}`, "aria-label": `${labels[verb]} ${subject.id}` }, labels[verb]);
  });
}

export function showTask(task, column) {
  const facts = [
    ["State", column.title + (task.rework ? ", needs rework" : "")],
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
