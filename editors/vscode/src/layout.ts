// A worker that turns Graphviz text into SVG. A large graph takes long, and a worker can be ended.
import { instance } from "@viz-js/viz";
import { parentPort, workerData } from "node:worker_threads";

// This Graphviz has no fonts to measure, and knows a monospaced one's widths only by this name.
const text = (workerData as string).replaceAll('fontname="monospace"', 'fontname="Courier"');

void instance().then((viz) => {
  parentPort?.postMessage(
    viz.renderString(text, {
      format: "svg",
      // With `ordering`, operands stand left to right as they do in the text.
      graphAttributes: {
        ordering: "out",
        fontname: "Courier",
        fontsize: 10,
        nodesep: 0.2,
        ranksep: 0.25,
      },
      nodeAttributes: { height: 0.25 },
      edgeAttributes: { arrowsize: 0.6 },
    }),
  );
});
