// Where a graph's nodes go. Each layout sets the canvas's height to what it needs.

const MARGIN = 20;
const NODE_WIDTH = 180;
const COLUMN_WIDTH = 170;
// The box that a network's node and its label keep to themselves.
const PLOT_WIDTH = 124;
const PLOT_HEIGHT = 64;
// The share of a network's canvas that those boxes fill.
const DENSITY = 0.46;

// The server gives each node a column and a row; this turns them into pixels for the width at hand.
export function placeInColumns(cy, canvas, { columns }) {
  const width = Math.max(canvas.clientWidth, columns * COLUMN_WIDTH);
  const nodeWidth = Math.min(NODE_WIDTH, (width / columns) * 0.7);
  const step = (width - 2 * MARGIN - nodeWidth) / Math.max(columns - 1, 1);
  const scale = canvas.clientWidth / width;
  cy.nodes().forEach((node) => {
    node.data({ width: nodeWidth, height: 16 + 14 * linesOf(node, nodeWidth - 16) });
  });
  const tallest = (nodes) => Math.max(0, ...nodes.map((node) => node.data("height")));
  const rowHeight = Math.max(42, tallest(cy.nodes("[row != 0]")) + 6);
  const reach = (side) => Math.max(...cy.nodes().map((node) => side * node.data("row") * rowHeight + node.data("height") / 2));
  const centre = MARGIN + reach(-1);
  const height = centre + reach(1) + MARGIN;
  cy.nodes().positions((node) => ({
    x: MARGIN + nodeWidth / 2 + node.data("column") * step,
    y: centre + node.data("row") * rowHeight,
  }));
  canvas.style.height = `${height * scale}px`;
  cy.resize().viewport({ zoom: scale, pan: { x: 0, y: 0 } });
}

const ruler = document.createElement("canvas").getContext("2d");

function linesOf(node, width) {
  ruler.font = ["font-weight", "font-size", "font-family"].map((name) => node.style(name)).join(" ");
  const lines = [""];
  for (const word of node.data("name").split(" ")) {
    if (lines.at(-1) && ruler.measureText(`${lines.at(-1)}${word} `).width > width) lines.push("");
    lines[lines.length - 1] += `${word} `;
  }
  return lines.length;
}

// Nodes lie as far apart as they are in the graph (Kamada and Kawai 1989), and no labels overlap.
// Nothing is random, so a network looks the same on every visit.
export function placeByDistance(cy, canvas) {
  const nodes = cy.nodes();
  const width = canvas.clientWidth;
  const height = Math.max(200, (nodes.length * PLOT_WIDTH * PLOT_HEIGHT) / DENSITY / width);
  const points = lessenStress(hops(cy));
  turnLongSideAcross(points);
  if (height > width) for (const point of points) [point.x, point.y] = [point.y, point.x];
  const limits = { x: [PLOT_WIDTH / 2 + 4, width - PLOT_WIDTH / 2 - 4], y: [MARGIN + 8, height - PLOT_HEIGHT] };
  stretch(points, limits);
  separate(points, limits);
  nodes.positions((_, index) => points[index]);
  canvas.style.height = `${height}px`;
  cy.resize().viewport({ zoom: 1, pan: { x: 0, y: 0 } });
}

// Nodes with no path between them count as a moderate way apart.
function hops(cy) {
  const paths = cy.elements().floydWarshall();
  const table = cy.nodes().map((from) => cy.nodes().map((to) => paths.distance(from, to)));
  const apart = Math.max(3, 0.6 * Math.max(...table.flat().filter(Number.isFinite)));
  return table.map((row) => row.map((distance) => (Number.isFinite(distance) ? distance : apart)));
}

// Pairwise relaxation with a falling step (Zheng, Pawar and Goodman 2019).
function lessenStress(distances) {
  const points = distances.map((_, index) => ({ x: Math.cos(index), y: Math.sin(index) }));
  for (let step = 100; step > 0.02; step *= 0.93) {
    forPairs(points, (a, b, i, j) => {
      const wanted = distances[i][j];
      const length = Math.hypot(a.x - b.x, a.y - b.y) || 1e-6;
      const pull = (Math.min(1, step / wanted ** 2) * (length - wanted)) / length / 2;
      for (const axis of "xy") nudge(a, b, axis, (b[axis] - a[axis]) * pull);
    });
  }
  return points;
}

function turnLongSideAcross(points) {
  const mean = (of) => points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const [cx, cy] = [mean((p) => p.x), mean((p) => p.y)];
  const angle = Math.atan2(2 * mean((p) => (p.x - cx) * (p.y - cy)), mean((p) => (p.x - cx) ** 2 - (p.y - cy) ** 2)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const point of points) [point.x, point.y] = [point.x * cos + point.y * sin, point.y * cos - point.x * sin];
}

function stretch(points, limits) {
  for (const [axis, [low, high]] of Object.entries(limits)) {
    const values = points.map((point) => point[axis]);
    const [least, span] = [Math.min(...values), Math.max(...values) - Math.min(...values)];
    for (const point of points) point[axis] = low + (high - low) * (span > 0.1 ? (point[axis] - least) / span : 0.5);
  }
}

function separate(points, limits) {
  for (let round = 0; round < 150; round++) {
    forPairs(points, (a, b) => {
      const overlap = { x: PLOT_WIDTH - Math.abs(a.x - b.x), y: PLOT_HEIGHT - Math.abs(a.y - b.y) };
      if (overlap.x <= 0 || overlap.y <= 0) return;
      const axis = overlap.x / PLOT_WIDTH < overlap.y / PLOT_HEIGHT ? "x" : "y";
      nudge(a, b, axis, ((a[axis] < b[axis] ? -1 : 1) * overlap[axis]) / 2);
    });
    for (const [axis, [low, high]] of Object.entries(limits)) {
      for (const point of points) point[axis] = Math.min(Math.max(point[axis], low), high);
    }
  }
}

function forPairs(points, visit) {
  points.forEach((a, i) => points.slice(0, i).forEach((b, j) => visit(a, b, i, j)));
}

function nudge(a, b, axis, by) {
  a[axis] += by;
  b[axis] -= by;
}
