// Times count on from the overview's clock, so a wrong clock on this screen changes nothing.
import { html } from "./dom.js";

let offset = 0;

export const setNow = (time) => (offset = Date.parse(time) - Date.now());

export const secondsUntil = (time) => Math.round((Date.parse(time) - Date.now() - offset) / 1000);

export function span(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.max(seconds, 0)}s`;
  if (minutes < 60) return `${minutes}m`;
  if (minutes >= 48 * 60) return `${Math.floor(minutes / (24 * 60))}d`;
  return `${Math.floor(minutes / 60)}h${minutes % 60 ? `${minutes % 60}m` : ""}`;
}

function countdown(seconds) {
  const left = Math.abs(seconds);
  const two = (n) => String(Math.floor(n)).padStart(2, "0");
  const days = Math.floor(left / 86400);
  return `${days ? `${days}d ` : ""}${two((left / 3600) % 24)}:${two((left / 60) % 60)}:${two(left % 60)}`;
}

const wordings = {
  ago: (seconds) => (seconds > -10 ? "just now" : `${span(-seconds)} ago`),
  left: (seconds) => (seconds > 0 ? `${span(seconds)} left` : "lease due"),
  eta: (seconds) => (seconds >= 0 ? `${span(seconds)} to go` : `over by ${span(-seconds)}`),
  countdown,
  deadline: (seconds) => (seconds >= 0 ? "to the deadline" : "past the deadline"),
};

function refresh(element) {
  const text = wordings[element.dataset.wording](secondsUntil(element.dateTime));
  if (element.textContent !== text) element.textContent = text;
  return element;
}

// A time that keeps itself up to date, in one of the wordings above.
export const time = (wording, at) =>
  at && refresh(html("time", { datetime: at, "data-wording": wording, title: new Date(at).toLocaleString() }));

export const tick = () => document.querySelectorAll("time").forEach(refresh);
