// Follows the overview, and says how far it can be trusted.
import { describe, headerButtons, setActions } from "./actions.js";
import { secondsUntil, setNow, tick, time } from "./clock.js";
import { byId, count, hueOf, items, redraw } from "./dom.js";
import { graph } from "./graph.js";
import * as panels from "./panels.js";

// The board answers every few seconds even when nothing changes, so a long silence is a failure.
const patience = 30000;
const retryDelay = 1000;
const needsInSight = 4;

let latest;
let request;

function draw(o) {
  setNow(o.now);
  for (const person of items(o.people)) hueOf(person.handle);
  document.title = `${o.needs.total ? `(${o.needs.total}) ` : ""}${o.project} · collab`;
  document.querySelector("main").hidden = false;
  byId("project").textContent = o.project;
  byId("session").textContent = [o.me && `you are ${o.me}`, `session ${o.session}`].filter(Boolean).join(" · ");
  byId("deadline").hidden = !o.deadline;
  const show = (id, panel, ...data) => redraw(byId(id), data, () => panel(...data));
  show("deadline", (at) => [time("countdown", at), time("deadline", at)], o.deadline);
  show("actions", headerButtons, o.me && !o.ended, o.unoffered);
  show("progress", panels.progress, o.columns);
  show("needs", panels.needs, o.needs, o.me);
  show("flags", panels.flags, o.flags, items(o.needs).slice(0, needsInSight).map((need) => need.id));
  show("columns", panels.columns, o.columns);
  show("graph", graph, o.graph);
  for (const name of ["people", "landing", "conflicts", "feed"]) show(name, panels[name], o[name]);
  everySecond();
}

function everySecond() {
  tick();
  if (latest?.deadline) byId("deadline").classList.toggle("near", secondsUntil(latest.deadline) < 3600);
}

function report(link, label, ...banner) {
  const parts = banner.flat().filter(Boolean);
  document.body.dataset.link = link;
  byId("link").textContent = label;
  byId("banner").hidden = !parts.length;
  redraw(byId("banner"), parts.map((part) => part.dateTime ?? part), () => parts);
}

const age = (o) => o?.synced_at && ["This is the state from ", time("ago", o.synced_at), ". "];

function reportOn(o) {
  report(o.stale ? "stale" : "live", o.stale ? "Stale" : "Live",
    o.stale && `${o.why_stale} `, o.stale && age(o),
    o.ended && "This session has ended. ",
    o.frozen && `${o.frozen} `,
    o.stale && o.queued > 0 && `${count(o.queued, "change")} will be sent when it is back. `,
    o.broken.total > 0 && `${count(o.broken.total, "file")} on the state branch cannot be read: ${items(o.broken).join(", ")}.`);
}

async function follow() {
  for (let after = ""; ; ) {
    request = new AbortController();
    const { signal } = request;
    try {
      const query = new URLSearchParams({ after, filter: byId("filter").value });
      after = "";
      const response = await fetch(`overview?${query}`, { signal: AbortSignal.any([signal, AbortSignal.timeout(patience)]) });
      const { overview, actions, error } = await response.json();
      if (overview) {
        setActions(actions);
        latest = overview;
        draw(overview);
        reportOn(overview);
        after = overview.version;
        await inSight();
        continue;
      }
      report("stale", "Stale", `${describe(error)} `, age(latest));
    } catch {
      if (signal.aborted) continue;
      report("lost", "Disconnected", "Disconnected. ", age(latest), "If collab board has stopped, start it again and open its new address.");
    }
    await new Promise((resolve) => setTimeout(resolve, retryDelay));
  }
}

// A browser allows six connections to one address, so a tab out of sight does not hold one.
function inSight() {
  return document.hidden && new Promise((resolve) => {
    document.addEventListener("visibilitychange", resolve, { once: true });
    setTimeout(resolve, patience);
  });
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
}

// Arrow keys move among the cards, so that Tab need not visit each of them.
function moveFocus(card, key) {
  const cards = (column) => [...column.querySelectorAll(".task")];
  const columns = [...document.querySelectorAll(".column")].map(cards).filter((column) => column.length);
  const x = columns.findIndex((column) => column.includes(card)), y = columns[x].indexOf(card);
  const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
  const column = columns[x + dx];
  column?.[Math.min(y + dy, column.length - 1)]?.focus();
}

const shortcuts = { t: switchTheme, "/": () => byId("filter").focus() };

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || byId("dialog").open || target.matches("input")) return;
  const button = [...byId("actions").children].find((it) => it.ariaKeyShortcuts === key);
  if (key.startsWith("Arrow") && target.matches(".task")) moveFocus(target, key);
  else if (shortcuts[key]) shortcuts[key]();
  else if (button) button.click();
  else return;
  event.preventDefault();
});
byId("theme").addEventListener("click", switchTheme);
byId("filter").addEventListener("input", () => request.abort());
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
setInterval(everySecond, 1000);
follow();
