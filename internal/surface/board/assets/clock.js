// Times count on from the overview's clock, so a wrong clock on this screen changes nothing.
let offset = 0;

export const setNow = (time) => (offset = Date.parse(time) - Date.now());

export const secondsUntil = (time) => Math.round((Date.parse(time) - Date.now() - offset) / 1000);

function span(seconds) {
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

export const wordings = {
  ago: (seconds) => (seconds > -60 ? "just now" : `${span(-seconds)} ago`),
  left: (seconds) => (seconds > 0 ? `${span(seconds)} left` : "lease due"),
  eta: (seconds) => (seconds >= 0 ? `${span(seconds)} to go` : `over by ${span(-seconds)}`),
  countdown,
  deadline: (seconds) => (seconds >= 0 ? "to the deadline" : "past the deadline"),
};
