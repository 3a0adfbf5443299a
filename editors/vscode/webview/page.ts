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
let placedByUser = false; // then a new picture keeps the view

const zooming = zoom<SVGSVGElement, unknown>()
  .scaleExtent([0.005, 8])
  .on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
    picture.attr("transform", event.transform.toString());
    placedByUser ||= Boolean(event.sourceEvent);
  });

function fit(): void {
  placedByUser = false;
  const view = canvas.node()?.getBoundingClientRect();
  const box = picture.node()?.getBBox();
  if (!view || !box?.width || Math.min(view.width, view.height) <= 2 * margin) return;
  const scale = Math.min(
    (view.width - 2 * margin) / box.width,
    (view.height - 2 * margin) / box.height,
    largestFit,
  );
  zooming.transform(
    canvas,
    zoomIdentity
      .translate(view.width / 2, view.height / 2)
      .scale(scale)
      .translate(-box.x - box.width / 2, -box.y - box.height / 2),
  );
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
  if (!placedByUser) fit();
  return true;
}

function update({ svg, busy, problem }: Update): void {
  if (svg && svg !== shown && !draw(svg)) problem = "Graphviz's picture could not be read";
  const count = picture.selectAll(".node").size();
  let status = count === 1 ? "1 node" : `${count} nodes`;
  if (busy || !shown) status = "Drawing…";
  if (problem) status = `Not available here: ${problem}`;
  select("#status").text(status).attr("title", status);
  canvas.classed("stale", Boolean(busy ?? problem));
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
  if (!placedByUser) fit();
});
addEventListener("message", (event: MessageEvent<Update>) => {
  update(event.data);
});
acquireVsCodeApi().postMessage("loaded");
