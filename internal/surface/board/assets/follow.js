// Follows the overview, with whatever the page has open.
import { setNow } from "./clock.js";
import { announce, notifying } from "./notify.js";
import { state, update } from "./state.js";

// The board answers every few seconds even when nothing changes, so a long silence is a failure.
const patience = 30000;
const retryDelay = 1000;

let request;

// Changes what the page asks for, and asks at once.
export function ask(change = {}) {
  update(change);
  request.abort();
}

export const read = (ref) => ask({ reading: ref });

function query(after) {
  const open = [state.reading, state.form?.subject?.ref].filter(Boolean);
  return new URLSearchParams([["after", after], ["filter", state.filter], ["rows", state.rows], ...open.map((ref) => ["open", ref])]);
}

// Waits for a time, for the page to ask again, or for the tab to come into sight.
const pause = (delay, signal) => new Promise((resolve) => {
  document.addEventListener("visibilitychange", resolve, { once: true, signal });
  signal.addEventListener("abort", resolve);
  setTimeout(resolve, delay);
});

export async function follow() {
  for (let after = ""; ; ) {
    request = new AbortController();
    const { signal } = request;
    let answer;
    try {
      const response = await fetch(`overview?${query(after)}`, { signal: AbortSignal.any([signal, AbortSignal.timeout(patience)]) });
      answer = await response.json();
    } catch {
      answer = { error: { lost: true } };
    }
    const { overview, actions, error } = answer;
    if (!signal.aborted && error) {
      update({ trouble: error });
      await pause(retryDelay, signal);
    } else if (!signal.aborted) {
      setNow(overview.now);
      announce(overview);
      update({ overview, actions, trouble: null, filtered: state.filter });
      // A browser allows six connections to one address, so a tab out of sight holds one only to notify.
      if (document.hidden && !notifying()) await pause(patience, signal);
    }
    after = signal.aborted || error ? "" : overview.version;
  }
}
