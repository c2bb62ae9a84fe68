// Lays the page out, and starts it.
import { render } from "./lib/preact.js";
import { Notices, dismiss, generalActions, openForm } from "./actions.js";
import { Detail } from "./detail.js";
import { keepFocus } from "./focus.js";
import { follow } from "./follow.js";
import { Form } from "./form.js";
import { Graph } from "./graph.js";
import { Banner, Header, link, switchTheme } from "./header.js";
import { Decisions, Needs, Recap } from "./items.js";
import { Conflicts, Feed, Landing, People } from "./panels.js";
import { html, hueOf } from "./parts.js";
import { drawWith, state, update } from "./state.js";
import { Tasks } from "./tasks.js";
import { items } from "./text.js";

const Page = ({ o, reading, form }) => html`
  <${Header} o=${o} />
  <${Banner} o=${o} />
  ${o && html`<main>
    <div class="wide">
      <${Recap} recap=${o.recap} />
      <${Needs} needs=${o.needs} me=${o.me} />
      <${Tasks} columns=${o.columns} named=${o.named} />
      <${Graph} graph=${o.graph} />
    </div>
    <aside>
      <${Landing} bases=${o.bases} landing=${o.landing} />
      <${People} people=${o.people} />
      <${Decisions} flags=${o.flags} needs=${o.needs} />
      <${Conflicts} conflicts=${o.conflicts} />
      <${Feed} feed=${o.feed} />
    </aside>
  </main>`}
  ${reading && html`<${Detail} key=${reading} of=${reading} />`}
  ${form && html`<${Form} key=${form.key} form=${form} />`}
  ${!reading && !form && html`<${Notices} />`}`;

drawWith(() => {
  const { overview: o, reading, form } = state;
  for (const person of items(o?.people)) hueOf(person.handle);
  if (o) document.title = `${o.needs.total ? `(${o.needs.total}) ` : ""}${o.project} · collab`;
  document.body.dataset.link = link();
  render(html`<${Page} o=${o} reading=${reading} form=${form} />`, document.getElementById("page"));
  keepFocus();
});

const shortcuts = { t: switchTheme, "/": () => document.getElementById("filter")?.focus(), Escape: () => dismiss(() => true) };

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || state.reading || state.form || target.matches("input")) return;
  // A stray key may open a form, but does nothing by itself.
  const action = generalActions().find((it) => it.key === key && it.form);
  if (shortcuts[key]) shortcuts[key]();
  else if (action) openForm(action);
  else return;
  event.preventDefault();
});
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
update({});
follow();
