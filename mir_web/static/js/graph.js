// Draws each [data-graph] figure with Cytoscape. Names reach the canvas as data, never as markup.

import { placeByDistance, placeInColumns } from "./layouts.js";

const theme = getComputedStyle(document.documentElement);
const token = (name) => theme.getPropertyValue(`--${name}`).trim();
const rule = (selector, style) => ({ selector, style });
const text = { "font-family": "Inter Variable, sans-serif", color: token("ink") };

const DOTS = { "line-style": "dashed", "line-dash-pattern": [2, 4] };

const EVIDENCE_STYLE = [
  rule("node", {
    ...text,
    label: "data(name)",
    shape: "round-rectangle",
    width: "data(width)",
    height: "data(height)",
    "font-size": 12.5,
    "line-height": 1.15,
    "text-wrap": "wrap",
    "text-max-width": (node) => node.data("width") - 16,
    "text-valign": "center",
    "background-color": token("surface"),
    "border-width": 1,
    "border-color": token("accent"),
  }),
  rule("node[role='parent']", { "border-style": "dashed", "border-color": token("control-line") }),
  rule("node[role='antecedent'], node[role='consequent']", { color: "#fff", "font-weight": 600, "border-width": 0 }),
  rule("node[role='antecedent']", { "background-color": token("accent") }),
  rule("node[role='consequent']", { "background-color": token("ink") }),
  rule("edge", {
    ...text,
    label: "data(label)",
    width: "data(width)",
    color: token("muted"),
    "font-size": 11,
    "line-color": "#7fb3b0",
    "curve-style": "straight",
    "text-background-color": "#f9faf8",
    "text-background-opacity": 1,
    "text-background-padding": 3,
    "text-events": "yes",
    "overlay-padding": 6,
  }),
  rule("edge[?across]", { "source-endpoint": "50% 0", "target-endpoint": "-50% 0" }),
  rule("edge[kind='direct'], edge[kind='vocabulary'], edge[kind='coding']", { "line-color": token("obvious") }),
  rule("edge[kind='vocabulary'], edge[kind='coding']", { "line-style": "dashed" }),
  rule("edge[kind='none']", { ...DOTS, "line-color": token("control-line"), width: 2 }),
  rule("edge.open", { "line-color": token("accent"), color: token("ink"), "font-weight": 700, "z-index": 2 }),
];

const NETWORK_STYLE = [
  rule("node", {
    ...text,
    label: "data(name)",
    width: "data(size)",
    height: "data(size)",
    "font-size": 11.5,
    "text-wrap": "wrap",
    "text-max-width": 116,
    "text-valign": "bottom",
    "text-margin-y": 3,
    "text-outline-color": "#f9faf8",
    "text-outline-width": 2,
    "text-events": "yes",
    "background-color": token("accent"),
  }),
  rule("edge", { width: 1.5, "curve-style": "straight", "line-color": (edge) => token(edge.data("verdict")), opacity: 0.6 }),
  rule("edge[verdict='probable']", { width: 3 }),
  rule("edge[verdict='undetermined']", { "line-style": "dashed" }),
  rule("edge[verdict='spurious']", DOTS),
];

function download(cy) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(cy.png({ output: "blob", full: true, scale: 3, bg: "#f9faf8" }));
  link.download = "mir-graph.png";
  link.click();
  URL.revokeObjectURL(link.href);
}

function draw(figure) {
  const canvas = figure.querySelector(".graph-canvas");
  const graph = JSON.parse(figure.querySelector("script[type='application/json']").textContent);
  const network = figure.dataset.graph === "network";
  const cy = cytoscape({
    container: canvas,
    elements: [...graph.nodes, ...graph.edges].map((data) => ({ data: { width: 100, height: 30, ...data } })),
    style: network ? NETWORK_STYLE : EVIDENCE_STYLE,
    layout: { name: "preset", fit: false },
    pixelRatio: Math.max(window.devicePixelRatio, 2),
    userZoomingEnabled: false,
    userPanningEnabled: false,
    boxSelectionEnabled: false,
    autounselectify: true,
  });

  // The table beside the graph holds the real controls; the canvas only presses them.
  const control = (element) => figure.querySelector(`[data-element="${element.id()}"]`);
  cy.on("tap", "edge, node", ({ target }) => control(target)?.click());
  cy.on("mouseover", "edge, node", ({ target }) => (canvas.style.cursor = control(target) ? "pointer" : ""));
  cy.on("mouseout", () => (canvas.style.cursor = ""));
  const open = (button) => {
    cy.edges().removeClass("open").getElementById(button.dataset.element).addClass("open");
    figure.querySelector(".graph-caption").textContent = button.dataset.caption;
  };
  figure.addEventListener("htmx:beforeRequest", ({ target }) => open(target));
  figure.querySelectorAll("[hx-trigger*='load']").forEach(open);
  figure.querySelector("[data-download]").addEventListener("click", () => download(cy));

  let drawnAt = 0;
  new ResizeObserver(() => {
    if (!figure.isConnected) return cy.destroy();
    if (!canvas.clientWidth || canvas.clientWidth === drawnAt) return;
    drawnAt = canvas.clientWidth;
    (network ? placeByDistance : placeInColumns)(cy, canvas, graph);
    figure.dataset.drawn = cy.nodes().length;
  }).observe(canvas);
}

let library;

function loadLibrary() {
  library ??= Promise.all([
    import(document.querySelector("[data-cytoscape]").dataset.cytoscape),
    document.fonts.load("12px 'Inter Variable'"),
  ]);
  return library;
}

const seen = new WeakSet();

function drawNewFigures() {
  for (const figure of document.querySelectorAll("[data-graph]")) {
    if (seen.has(figure)) continue;
    seen.add(figure);
    loadLibrary().then(() => draw(figure));
  }
}

drawNewFigures();
document.addEventListener("htmx:afterSettle", drawNewFigures);
