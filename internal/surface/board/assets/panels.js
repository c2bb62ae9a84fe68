// Each function draws one part of the overview.
import { buttons, showTask } from "./actions.js";
import { time } from "./clock.js";
import { avatar, count, heading, html, items, more, number } from "./dom.js";

const kinds = {
  override: "New decision", lease_lost: "Lease lost", question: "Question", waiting: "Waiting on you",
  escalation: "Escalation", decision: "Decision", collision: "Collision", message: "Message",
};

const empty = (...text) => html("p.empty", text);

const who = (agent) => html("span.who", avatar(agent), html("span.name", agent));

export function progress(columns) {
  const all = columns.reduce((sum, column) => sum + column.count, 0);
  const order = ["done", "review", "claimed", "ready", "blocked", "failed"];
  const [done, ...rest] = order.map((state) => columns.find((column) => column.state === state));
  const segment = (column) => html(`span.${column.state}`, { "--share": column.count, title: `${column.title}: ${column.count}` });
  return all > 0 && [
    html("p", html("span", html("strong", number(done.count)), ` of ${count(all, "task")} done`), html("span.muted", `${Math.floor((100 * done.count) / all)}%`)),
    html("div.bar", { "aria-hidden": "true" }, [done, ...rest].filter((column) => column.count).map(segment)),
  ];
}

function item(it, label) {
  const unfold = ({ target, currentTarget }) => target.matches("p") && currentTarget.classList.toggle("unfolded");
  return html(`article.item.${it.kind}`, { click: unfold },
    html("div.meta", html("span.kind", label), it.from && who(it.from), it.task && html("span.id", it.task), time("ago", it.at)),
    html("p.text", it.text),
    it.why && html("p.why", it.why),
    html("div.buttons", buttons(it), it.resting > 0 && html("span.muted", `${count(it.resting, "task")} ${it.resting === 1 ? "rests" : "rest"} on it`)));
}

export function needs(list, me) {
  if (!me) return empty("You are looking on. Run ", html("code", "collab join"), " to act from here.");
  if (!list.total) return html("p.clear", "Nothing needs you right now.");
  const card = (it) => item(it, it.kind === "decision" ? `Decision ${it.id}` : kinds[it.kind]);
  return [heading("Needs you", list.total), html("div.cards.scroll", { "data-key": "needs" }, items(list).map(card), more(list, ": collab inbox"))];
}

// A decision that is in sight among the viewer's needs keeps its place in the queue, in short.
export function flags(list, needed) {
  const card = (it) => needed.includes(it.id)
    ? item({ ...it, why: "", actions: [], resting: 0 }, `${it.id}, for you`)
    : item(it, it.to ? `${it.id}, for ${it.to.join(", ")}` : it.id);
  return [
    heading("Decision queue", list.total),
    list.total ? html("div.stack.scroll", { "data-key": "flags" }, items(list).map(card), more(list, ": collab flags"))
      : empty("No open decisions. What an agent decides on its own shows here."),
  ];
}

// The person's name stands once, on their first line.
function agent(it, first) {
  const doing = it.state === "blocked" && it.blocked_on ? `blocked on ${it.blocked_on}` : it.state;
  const about = [it.role, it.model].filter(Boolean).join(" · ");
  return html(`li.agent.is-${it.state}`,
    html("div.line", html("span.dot"), html("span.name", { title: `${it.name} ${about}` }, first ? it.name : it.name.replace(/^[^/]+(?=\/)/, "")),
      it.holds?.map((id) => html("span.id", id)), html("span.about", about),
      html("span.state", doing, it.state === "busy" && it.until && [", ", time("eta", it.until)], it.state === "offline" && it.seen_at && [", ", time("ago", it.seen_at)])),
    it.note && html("p", { title: it.note }, it.note));
}

export function people(list) {
  const person = (it) => html("article.person", avatar(it.handle), html("ul", items(it.agents).map((one, at) => agent(one, at === 0)), more(it.agents)));
  return [
    heading("Team", list.total),
    list.total ? html("div.cards.scroll", { "data-key": "people" }, items(list).map(person), more(list)) : empty("Nobody is here. Teammates run ", html("code", "collab join"), "."),
  ];
}

function card(task, column) {
  const tag = (style, text, title) => html(`span.tag.${style}`, { title }, text);
  return html("button.task", { "data-key": `task ${task.id}`, "data-task": task.id, click: () => showTask(task, column) },
    html("span.title", html("span.id", task.id), " ", task.title),
    html("span.meta",
      task.who && who(task.who),
      task.waits_for && html("span.name", `after ${task.waits_for.join(", ")}`),
      column.state !== "done" && [
        task.critical && tag("critical", "critical path", "On the longest chain of unfinished tasks"),
        task.rework && tag("alarm", "rework"),
        task.priority > 0 && tag("plain", `↑${task.priority}`, "Priority"),
        task.type && task.type !== "coding" && tag("plain", task.type),
      ],
      task.lapsed ? tag("alarm", task.lapsed) : time("left", task.expires_at)),
    column.state === "failed" && task.note && html("span.why", task.note));
}

const whenEmpty = { claimed: "Nobody holds a task.", ready: "Nothing is ready.", blocked: "Nothing is blocked.", done: "Nothing is done yet." };

export function columns(all) {
  if (all.every((column) => !column.count)) {
    return html("div.welcome", html("h3", "No tasks yet"), html("p", "Pool everyone's ideas and turn them into tasks, or add one directly."),
      html("pre", "collab brainstorm add ideas.md\ncollab brainstorm consolidate\ncollab task add \"Login form\""));
  }
  return all.filter((column) => column.count || whenEmpty[column.state]).map((column) =>
    html(`div.column.${column.state}`, { "data-state": column.state },
      html("h3", html("span.dot"), column.title, html("span.count", column.total === column.count ? number(column.count) : `${number(column.total)} of ${number(column.count)}`)),
      html("div.stack.scroll", { "data-key": column.state },
        items(column).map((task) => card(task, column)),
        !column.total && empty(column.count ? "No match." : whenEmpty[column.state]),
        more(column, ": filter to find them"))));
}

export function landing(list) {
  const entry = (it) => html("article.item",
    html("div.meta", html("span.kind", `${it.place}. ${it.stage}`), who(it.who), html("span.id", it.task), time("ago", it.since)),
    html("p.text", it.title, html("span.muted", ` for ${it.onto}`)));
  return list.total > 0 && [
    heading("Landing queue", list.total),
    html("div.stack.scroll", { "data-key": "landing" }, items(list).map(entry), more(list, ": collab queue")),
  ];
}

export function conflicts(list) {
  const conflict = (it) => html("article.item.collision",
    html("p.text", it.between[0], html("span.muted", " and "), it.between[1]),
    items(it.paths).map((path) => html("code", path)), more(it.paths));
  return list.total > 0 && [
    heading("Predicted conflicts", list.total),
    html("div.stack.scroll", { "data-key": "conflicts" }, items(list).map(conflict), more(list, ": collab conflicts")),
  ];
}

export function feed(entries) {
  const entry = (it) => html("li", avatar(it.by), html("p", html("strong", it.by), " ", it.text), time("ago", it.at));
  return [heading("Feed"), entries?.length ? html("ol.scroll", { "data-key": "feed", tabindex: "0" }, entries.map(entry)) : empty("Nothing has happened yet.")];
}
