// Tabs for Show Graph. Those in view are drawn again at each stop.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import * as vscode from "vscode";
import type { Update } from "../webview/update.ts";
import { messageOf, place, textOf } from "./stop.ts";

function graphText(expression: string): Promise<string> {
  const limit = vscode.workspace.getConfiguration("irlens").get("graphLimit", 200);
  return textOf(`$graph(${expression}, ${limit})`);
}

async function layOut(root: vscode.Uri, text: string, signal: AbortSignal): Promise<string> {
  const worker = new Worker(vscode.Uri.joinPath(root, "layout.cjs").fsPath, { workerData: text });
  try {
    const [svg] = (await once(worker, "message", { signal })) as [string];
    return svg;
  } finally {
    void worker.terminate();
  }
}

// Nothing from the program is in this page; pictures arrive as messages.
function page(webview: vscode.Webview, root: vscode.Uri): string {
  const url = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(root, name)).toString();
  const nonce = crypto.randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}">
  <link rel="stylesheet" href="${url("page.css")}">
</head>
<body>
  <header>
    <span id="status" role="status"></span>
    <button id="out" title="Zoom out (-)" aria-label="Zoom out">−</button>
    <button id="in" title="Zoom in (+)" aria-label="Zoom in">+</button>
    <button id="fit" title="Show the whole graph (0)">Fit</button>
  </header>
  <svg id="canvas"><g id="picture"></g></svg>
  <script nonce="${nonce}" src="${url("page.js")}"></script>
</body>
</html>`;
}

class Graph {
  readonly panel: vscode.WebviewPanel;
  private readonly root: vscode.Uri;
  private readonly expression: string;
  private place: string | undefined;
  private drawn: { text: string; svg: string } | undefined;
  private status: Omit<Update, "svg"> = {};
  private work = new AbortController();

  constructor(root: vscode.Uri, expression: string) {
    this.root = root;
    this.expression = expression;
    this.panel = vscode.window.createWebviewPanel(
      "irlens.graph",
      `Graph of ${expression}`,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [root] },
    );
    this.panel.webview.html = page(this.panel.webview, root);
    // The page speaks once it has loaded, which it does again when moved to another window.
    this.panel.webview.onDidReceiveMessage(() => {
      this.post(this.status);
    });
    this.panel.onDidChangeViewState(this.refresh.bind(this));
    this.panel.onDidDispose(() => {
      this.work.abort();
    });
  }

  refresh(): void {
    if (this.panel.visible && place() && place() !== this.place)
      void this.draw(graphText(this.expression));
  }

  async draw(answer: Promise<string> | string): Promise<void> {
    this.work.abort();
    const { signal } = (this.work = new AbortController());
    this.place = place();
    try {
      const text = await answer;
      signal.throwIfAborted();
      if (text !== this.drawn?.text) {
        this.post({ busy: true });
        this.drawn = { text, svg: await layOut(this.root, text, signal) };
      }
      this.post({});
    } catch (error) {
      if (!signal.aborted && place() === this.place) this.post({ problem: messageOf(error) });
    }
  }

  private post(status: typeof this.status): void {
    this.status = status;
    void this.panel.webview.postMessage({ ...status, svg: this.drawn?.svg } satisfies Update);
  }
}

export class Graphs implements vscode.Disposable {
  private readonly root: vscode.Uri;
  private readonly graphs = new Map<string, Graph>();
  private readonly subscription = vscode.debug.onDidChangeActiveStackItem(() => {
    for (const graph of this.graphs.values()) graph.refresh();
  });

  /** @param root The extension's folder. */
  constructor(root: vscode.Uri) {
    this.root = root;
  }

  async show(expression: string): Promise<void> {
    const text = await graphText(expression); // first, so that a bad expression opens no tab
    let graph = this.graphs.get(expression);
    if (graph) {
      graph.panel.reveal(undefined, true);
    } else {
      graph = new Graph(this.root, expression);
      graph.panel.onDidDispose(() => this.graphs.delete(expression));
      this.graphs.set(expression, graph);
    }
    await graph.draw(text);
  }

  dispose(): void {
    this.subscription.dispose();
    for (const graph of this.graphs.values()) graph.panel.dispose();
  }
}
