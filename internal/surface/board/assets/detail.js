// All of one task, decision or message. It follows the overview like the rest of the page.
import { Actions } from "./actions.js";
import { Dialog } from "./dialog.js";
import { read } from "./follow.js";
import { Item, QueuedAnswer } from "./items.js";
import { Events, TaskLink, Time, Who, html } from "./parts.js";
import { detailOf, state } from "./state.js";
import { TaskMarks } from "./tasks.js";
import { keyOf, labelOf } from "./text.js";

export function TaskState({ task }) {
  const { title } = state.overview.columns.find((column) => column.state === task.state);
  return html`<div class="meta wrap"><span class="kind ${task.state}"><span class="dot" />${title}</span><${TaskMarks} task=${task} /></div>`;
}

export const Said = ({ item }) => html`
  <div class="meta"><${Who} name=${item.from} />${item.status && html`<span>${item.status}</span>`}<${Time} at=${item.since} /></div>
  <p class="whole lead">${item.text}</p>
  ${item.why && html`<p class="whole muted">${item.why}</p>`}
  <${QueuedAnswer} item=${item} />`;

export const Passages = ({ of }) => of.passages?.map((it) => html`<div class="passage">
  <div class="meta"><h3>${it.title}</h3><${Who} name=${it.by} /><${Time} at=${it.at} /></div>
  <p class="whole">${it.text}</p>
</div>`);

const Facts = ({ facts }) => facts && html`<dl>${facts.map((fact) => html`<dt>${fact.name}</dt>
  <dd>${fact.tasks ? fact.values.map((id) => html`<${TaskLink} key=${id} id=${id} />`) : fact.values.join(", ")}</dd>`)}</dl>`;

function Contents({ detail }) {
  const { task, item, decisions, history } = detail;
  return html`
    ${detail.problem && html`<p class="problem">${detail.problem}</p>`}
    ${task && html`<${TaskState} task=${task} />`}
    ${item && html`<div class="passage"><${Said} item=${item} /></div>`}
    ${item?.alternatives && html`<div class="passage"><h3>Also considered</h3>${item.alternatives.map((it) => html`<p class="whole">${it}</p>`)}</div>`}
    <${Passages} of=${detail} />
    <${Facts} facts=${detail.facts} />
    ${decisions && html`<div class="passage"><h3>Decisions in force</h3>${decisions.map((it) => html`<${Item} key=${keyOf(it)} item=${it} />`)}</div>`}
    ${history && html`<div class="passage"><h3>History</h3><${Events} entries=${history} /></div>`}
    ${detail.partial && html`<p class="muted">There may be older events; collab log has them.</p>`}`;
}

export function Detail({ of }) {
  const detail = detailOf(of), id = of.slice(of.indexOf(":") + 1);
  const subject = detail?.task ?? detail?.item;
  const title = detail?.item ? labelOf(detail.item) : html`<span class="id">${id}</span> ${detail?.task?.title}`;
  return html`<${Dialog} id="detail" title=${title} topmost=${!state.form} onClose=${() => read(null)}>
    <div class="content" tabindex="0">${detail ? html`<${Contents} detail=${detail} />` : html`<p class="muted">Reading…</p>`}</div>
    ${subject?.actions && html`<div class="bottom buttons"><${Actions} key=${keyOf(subject)} on=${subject} /></div>`}
  <//>`;
}
