// Browser notifications of what newly needs this person, while they are elsewhere.
import { update } from "./state.js";
import { items, keyOf, labelOf } from "./text.js";

export const canNotify = () => "Notification" in window && Notification.permission !== "denied";

export const notifying = () => canNotify() && Notification.permission === "granted" && localStorage.notify !== "off";

export async function switchNotifying() {
  localStorage.notify = notifying() ? "off" : "on";
  await Notification.requestPermission();
  update({});
}

let known;

export function announce(overview) {
  const needs = items(overview.needs);
  const news = needs.filter((need) => known && !known.has(keyOf(need)));
  known = new Set([...(known ?? []), ...needs.map(keyOf)]);
  if (!notifying() || document.hasFocus()) return;
  for (const need of news.slice(0, 3)) {
    const shown = new Notification(`${labelOf(need)} from ${need.from} · ${overview.project}`, { body: need.text, tag: keyOf(need) });
    shown.onclick = () => window.focus();
  }
}
