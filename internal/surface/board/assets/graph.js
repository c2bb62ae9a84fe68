// Draws the dependency graph, whose grid the overview has laid out already.
import { count, heading, html, number, svg } from "./dom.js";

// In rem, so that the drawing grows with the text on a big screen.
const width = 9.6, height = 2.9, gapX = 2.2, gapY = 0.7;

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

export function graph({ nodes, edges, path, hidden }) {
  if (!edges?.length) return null;
  const across = Math.max(...nodes.map(left)) + width, down = Math.max(...nodes.map(top)) + height + gapY;
  const line = (edge) => svg(edge.critical ? "path.critical" : "path", { d: route(nodes[edge.from], nodes[edge.to]) });
  const box = (node) => html(`div.node.${node.state}.${node.critical ? "critical" : ""}`,
    { "--x": left(node), "--y": top(node), title: `${node.id} ${node.title} (${node.state})` },
    html("span.line", html("span.dot"), html("span.id", node.id), html("span.name.muted", node.who ?? node.state)),
    html("span.name", node.title));
  return [
    heading("Dependencies", 0, html("p.legend",
      path.total > 0 && html("span.tag.critical", `critical path: ${count(path.total, "task")}`),
      hidden > 0 && html("span.muted", `${number(hidden)} more not drawn`))),
    html("div.drawing", { "data-key": "graph", tabindex: "0" },
      html("div.canvas", { "--across": across, "--down": down, "--width": width, "--height": height },
        svg("svg", { viewBox: `0 0 ${across} ${down}`, preserveAspectRatio: "none", "aria-hidden": "true" },
          edges.toSorted((a, b) => !!a.critical - !!b.critical).map(line)),
        nodes.map(box))),
  ];
}
