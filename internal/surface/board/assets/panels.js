// The team, the landing queue, predicted conflicts and the feed.
import { read } from "./follow.js";
import { Avatar, Events, Folded, Heading, More, Tag, TaskLink, Time, Who, html, longer } from "./parts.js";
import { state } from "./state.js";
import { items, number } from "./text.js";

const Job = ({ job }) => html`
  <div class="meta wrap job">
    <span>${job.doing}${job.done > 0 && ` · ${number(job.done)} done`}</span>
    ${job.failed?.length > 0 && html`<${Tag} tone="alarm">gave up<//>${job.failed.map((id) => html`<${TaskLink} key=${id} id=${id} />`)}`}
  </div>
  ${job.trouble && html`<div class="trouble"><${Folded}>${job.trouble}<//></div>`}`;

function Agent({ agent, short }) {
  const doing = agent.state === "blocked" && agent.blocked_on ? `blocked on ${agent.blocked_on}` : agent.state;
  const about = agent.activity ?? [agent.role, agent.model].filter(Boolean).join(" · ");
  return html`<li class="agent is-${agent.state}">
    <div class="line">
      <span class="dot" /><strong title=${[agent.agent, agent.role, agent.model].filter(Boolean).join(" · ")}>${short ? agent.agent.replace(/^[^/]+(?=\/)/, "") : agent.agent}</strong>
      ${agent.job && html`<${Tag}>runner<//>`}
      ${agent.claims?.map((id) => html`<${TaskLink} key=${id} id=${id} />`)}
      ${agent.lapsed?.length > 0 && html`<span class="lapsed">${agent.lapsed.map((id) => html`<${TaskLink} key=${id} id=${id} />`)}<${Tag} tone="alarm">expired<//></span>`}
      <span class="state">${doing}
        ${agent.state === "busy" && agent.until && html`, <${Time} at=${agent.until} as="eta" />`}
        ${agent.state === "offline" && agent.last_seen && html`, <${Time} at=${agent.last_seen} />`}
      </span>
    </div>
    ${about && html`<${Folded}>${about}<//>`}
    ${agent.job && html`<${Job} job=${agent.job} />`}
  </li>`;
}

// The person's name stands once, on their first line.
const Person = ({ person }) => html`<article class="person">
  <${Avatar} of=${person.handle} />
  <ul>${items(person.agents).map((agent, at) => html`<${Agent} key=${agent.agent} agent=${agent} short=${at > 0} />`)}<${More} of=${person.agents} /></ul>
</article>`;

export const People = ({ people }) => html`<section id="people" aria-label="Team" tabindex="-1">
  <${Heading} title="Team" total=${people.total} />
  <div class="stack scroll">${items(people).map((person) => html`<${Person} key=${person.handle} person=${person} />`)}<${More} of=${people} /></div>
  ${!people.total && html`<p class="empty">Nobody is here. Teammates run <code>collab join</code>.</p>`}
</section>`;

export const Landing = ({ bases = [], landing }) => (bases.length > 0 || landing.total > 0) && html`<section id="landing" aria-label="Landing queue" tabindex="-1">
  <${Heading} title="Landing queue" total=${landing.total} />
  <ul class="rows scroll">
    ${bases.map((base) => html`<li key=${base.branch} class="line base is-${base.health}">
      <span class="dot" /><span><strong>${base.branch}</strong> ${base.text}${base.fix && html`; to mend it: <${TaskLink} id=${base.fix} />`}</span>
    </li>`)}
    ${items(landing).map((it) => html`<li key=${it.task}>
      <button class="link" onClick=${() => read(`task:${it.task}`)}><span class="cut"><span class="id">${it.place}. ${it.task}</span> ${it.title}</span></button>
      <div class="meta"><${Who} name=${it.holder} /><span class="name">for ${it.onto}</span><${Tag} tone=${["failing", "conflicting"].includes(it.stage) ? "alarm" : "claimed"}>${it.stage}<//><${Time} at=${it.since} /></div>
    </li>`)}
    ${!landing.total && html`<li class="empty">Nobody is waiting to land.</li>`}
  </ul>
  <${More} of=${landing} />
</section>`;

export const Conflicts = ({ conflicts }) => conflicts.total > 0 && html`<section id="conflicts" aria-label="Predicted conflicts" tabindex="-1">
  <${Heading} title="Predicted conflicts" total=${conflicts.total} />
  <ul class="rows scroll">${items(conflicts).map((it) => html`<li>
    <p>${it.between[0]} <span class="muted">and</span> ${it.between[1]}</p>
    ${items(it.paths).map((path) => html`<code>${path}</code>`)}<${More} of=${it.paths} />
  </li>`)}</ul>
  <${More} of=${conflicts} />
</section>`;

export const Feed = ({ feed }) => html`<section id="feed" aria-label="Feed" tabindex="-1">
  <${Heading} title="Feed">${feed.length >= state.rows && html`<button class="link more" onClick=${longer}>the latest ${number(feed.length)}…</button>`}<//>
  ${feed.length ? html`<div class="scroll"><${Events} entries=${feed} /></div>` : html`<p class="empty">Nothing has happened yet.</p>`}
</section>`;
