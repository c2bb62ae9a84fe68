// Draws the dependency graph, whose grid the overview has laid out already.
import { read } from "./follow.js";
import { Heading, Tag, classes, html } from "./parts.js";
import { count, number } from "./text.js";

// In rem, so that the drawing grows with the text on a big screen.
const width = 9.6, height = 2.9, gapX = 1.8, gapY = 0.7;

const left = (node) => node.column * (width + gapX);
const top = (node) => node.row * (height + gapY);

// An edge that skips a column runs in the gap between two rows, so that it crosses no task.
function route(from, to) {
  const [x1, y1, x2, y2] = [left(from) + width, top(from) + height / 2, left(to), top(to) + height / 2];
  const bend = (x, y, endY) => `C${x + gapX / 2} ${y} ${x + gapX / 2} ${endY} ${x + gapX} ${endY}`;
  if (to.column === from.column + 1) return `M${x1} ${y1}${bend(x1, y1, y2)}`;
  const lane = to.row > from.row ? top(to) - gapY / 2 : top(to) + height + gapY / 2;
  return `M${x1} ${y1}${bend(x1, y1, lane)}H${x2 - gapX}${bend(x2 - gapX, lane, y2)}`;
}

const Box = ({ node }) => html`<button class=${classes("node", node.state, node.critical && "critical")} style=${{ "--x": left(node), "--y": top(node) }}
  data-node=${node.id} title="${node.id} ${node.title} (${node.state})" onClick=${() => read(`task:${node.id}`)}>
  <span class="line"><span class="dot" /><span class="id">${node.id}</span><span class="name muted">${node.lapsed ?? node.who ?? node.state}</span></span>
  <span class="name">${node.title}</span>
</button>`;

export function Graph({ graph: { nodes, edges, path, hidden } }) {
  if (!edges?.length) return null;
  const across = Math.max(...nodes.map(left)) + width, down = Math.max(...nodes.map(top)) + height + gapY;
  return html`<section id="graph" aria-label="Dependencies" tabindex="-1">
    <${Heading} title="Dependencies">
      ${path.total > 0 && html`<${Tag} tone="critical">critical path: ${count(path.total, "task")}<//>`}
      ${hidden > 0 && html`<span class="more">${number(hidden)} more not drawn</span>`}
    <//>
    <div class="drawing"><div class="canvas" style=${{ "--across": across, "--down": down, "--width": width, "--height": height }}>
      <svg viewBox="0 0 ${across} ${down}" preserveAspectRatio="none" aria-hidden="true">
        ${edges.toSorted((a, b) => !!a.critical - !!b.critical).map((edge) => html`<path class=${classes(edge.critical && "critical")} d=${route(nodes[edge.from], nodes[edge.to])} />`)}
      </svg>
      ${nodes.map((node) => html`<${Box} key=${node.id} node=${node} />`)}
    </div></div>
  </section>`;
}
