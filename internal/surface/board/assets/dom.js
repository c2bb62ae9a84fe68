// Elements are built from nodes and strings, never from markup, so teammates' text stays text.

export const byId = (id) => document.getElementById(id);

function fill(element, classes, content) {
  element.classList.add(...classes.filter(Boolean));
  for (const part of content.flat(Infinity)) {
    if (!part) continue;
    if (part instanceof Node || typeof part !== "object") {
      element.append(part);
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (name.startsWith("--")) element.style.setProperty(name, value);
      else if (value !== undefined && value !== false) element.setAttribute(name, value);
    }
  }
  return element;
}

// html("p.note", {title: "…"}, "text", child): objects are attributes, listeners and CSS variables.
export function html(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, content);
}

export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

const drawn = new WeakMap();

// Redraws a region only if its data changed, and keeps the focus and scroll positions in it.
export function redraw(region, data, draw) {
  const signature = JSON.stringify(data);
  if (drawn.get(region) === signature) return;
  drawn.set(region, signature);
  const keyed = () => [...region.querySelectorAll("[data-key]")];
  const before = new Map(keyed().map((e) => [e.dataset.key, [e.scrollLeft, e.scrollTop, e === document.activeElement]]));
  region.replaceChildren(...[draw()].flat(Infinity).filter(Boolean));
  for (const element of keyed()) {
    const [left, top, focused] = before.get(element.dataset.key) ?? [];
    if (left || top) element.scrollTo(left, top);
    if (focused) element.focus({ preventScroll: true });
  }
}

export const number = (n) => n.toLocaleString("en");

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const items = (list) => list.items ?? [];

export function more(list, advice = "") {
  const hidden = list.total - items(list).length;
  return hidden > 0 && html("p.more", `and ${number(hidden)} more${advice}`);
}

export const heading = (title, total, ...rest) =>
  html("div.heading", html("h2", title, total > 0 && html("span.count", number(total))), rest);

const hues = new Map();

// A person keeps one colour, whichever of their agents is acting. Steps of the golden angle keep
// the colours of a small team far apart.
export function hueOf(handle) {
  if (!hues.has(handle)) hues.set(handle, (330 + hues.size * 137.5) % 360);
  return hues.get(handle);
}

export function avatar(agent) {
  const [handle] = agent.split("/");
  return html("span.avatar", { "--hue": hueOf(handle), "aria-hidden": "true" }, [...handle][0]?.toUpperCase());
}
