// Keeps the keyboard's place when the control that had it goes from the page.

// For the page and for each dialog: the control that last had the focus there, and what was around it.
const trails = new WeakMap();

document.addEventListener("focusin", ({ target }) => {
  const card = target.closest(".item, .task");
  trails.set(target.closest("dialog") ?? document, {
    target, task: target.dataset.task, near: [card, card?.nextElementSibling, card?.previousElementSibling, target.closest("section, #actions")],
  });
});

// The focus goes to a neighbouring card, and never to its button: a second Enter must accept nothing.
export function keepFocus() {
  const layer = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const active = document.activeElement, trail = trails.get(layer);
  if (active !== document.body && layer.contains(active) && !active.disabled || layer === document && !trail) return;
  const moved = trail?.task && layer.querySelector(`[data-task="${CSS.escape(trail.task)}"]`);
  const places = [trail?.target, moved, ...(trail?.near ?? []), layer.querySelector(layer === document ? "#needs" : "h2")];
  places.find((place) => place?.isConnected && !place.disabled && place.matches("button, input, select, textarea, [tabindex]"))?.focus({ preventScroll: true });
}
