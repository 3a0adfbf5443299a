// The page that shows a graph, with pan and zoom.
import { select } from "d3-selection";
import { zoom, zoomIdentity, type D3ZoomEvent } from "d3-zoom";
import type { Update } from "./update.ts";

const margin = 12;
const largestFit = 1.3;
const step = 1.4;

const canvas = select<SVGSVGElement, unknown>("#canvas");
const picture = select<SVGGElement, unknown>("#picture");
let shown: string | undefined;
let smallest = 0.7; // text stays readable, until the user asks to see everything
let placedByUser = false; // then a new picture keeps the view

const zooming = zoom<SVGSVGElement, unknown>()
  .scaleExtent([0.005, 8])
  .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
    picture.attr("transform", event.transform.toString());
    placedByUser ||= Boolean(event.sourceEvent);
  });

/** Shows the whole graph; or, if that takes a scale below `smallest`, the part around its root. */
function frame(): void {
  const view = canvas.node()?.getBoundingClientRect();
  const box = picture.node()?.getBBox();
  const root = picture.select<SVGGElement>(".node").node()?.getBBox();
  if (!view || !box || !root || Math.min(view.width, view.height) <= 2 * margin) return;
  const [width, height] = [view.width - 2 * margin, view.height - 2 * margin];
  const scale = Math.max(Math.min(width / box.width, height / box.height, largestFit), smallest);
  // The root's box is in Graphviz's units, whose x differs from the picture's by a slight padding.
  const middle = box.width * scale > width + 1 ? root : box;
  const top = Math.max((view.height - box.height * scale) / 2, margin);
  zooming.transform(
    canvas,
    zoomIdentity
      .translate(view.width / 2, top)
      .scale(scale)
      .translate(-middle.x - middle.width / 2, -box.y),
  );
}

function fit(): void {
  placedByUser = false;
  smallest = 0;
  frame();
}

function zoomBy(factor: number): void {
  placedByUser = true;
  zooming.scaleBy(canvas, factor);
}

/** Puts in Graphviz's shapes and text, and nothing else. False if there are none. */
function draw(svg: string): boolean {
  const graph = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("g.graph");
  if (!graph) return false;
  for (const other of graph.querySelectorAll(":not(g, polygon, path, text)")) other.remove();
  picture.node()?.replaceChildren(graph);
  shown = svg;
  if (!placedByUser) frame();
  return true;
}

function update({ svg, stale, warning }: Update): void {
  if (svg && svg !== shown && !draw(svg)) warning = "Graphviz's picture could not be read";
  const count = picture.selectAll(".node").size();
  let status = count === 1 ? "1 node" : `${count} nodes`;
  if (stale || !shown) status = "Drawing…";
  if (warning) status = warning;
  select("#status").text(status).attr("title", status).classed("warning", Boolean(warning));
  canvas.classed("stale", Boolean(stale ?? warning));
}

const keys: Partial<Record<string, () => void>> = {
  "+": zoomBy.bind(null, step),
  "=": zoomBy.bind(null, step),
  "-": zoomBy.bind(null, 1 / step),
  "0": fit,
};

canvas.call(zooming);
select("#in").on("click", zoomBy.bind(null, step));
select("#out").on("click", zoomBy.bind(null, 1 / step));
select("#fit").on("click", fit);
addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey) keys[event.key]?.();
});
addEventListener("resize", () => {
  if (!placedByUser) frame();
});
addEventListener("message", (event: MessageEvent<Update>) => {
  update(event.data);
});
acquireVsCodeApi().postMessage("loaded");
