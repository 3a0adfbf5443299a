// Tabs for Show Graph. Each shows what is true at the selected frame, or is faded and says why.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import * as vscode from "vscode";
import type { Update } from "../webview/update.ts";
import { expressionCommand, messageOf } from "./commands.ts";
import type { Program } from "./program.ts";

function graphText(program: Program, expression: string): Promise<string> {
  const limit = vscode.workspace.getConfiguration("irlens").get("graphLimit", 200);
  return program.textOf(`$graph(${expression}, ${limit})`);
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
  private readonly program: Program;
  private readonly expression: string;
  /** Of the picture that is shown or being drawn. */
  private moment: string | undefined;
  private drawn: { text: string; svg: string } | undefined;
  private status: Omit<Update, "svg"> = {};
  private work = new AbortController();

  constructor(root: vscode.Uri, program: Program, expression: string) {
    this.root = root;
    this.program = program;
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
    const { moment } = this.program;
    if (moment && moment === this.moment) return;
    if (moment && this.panel.visible) {
      void this.draw(moment, graphText(this.program, this.expression));
      return;
    }
    // A hidden page is marked too, since it would come forward with the picture that it has.
    this.work.abort();
    this.moment = undefined;
    const warning = moment ? undefined : `Out of date: ${this.program.absence}`;
    if (warning !== this.status.warning || !this.status.stale) this.post({ stale: true, warning });
  }

  async draw(moment: string | undefined, answer: Promise<string> | string): Promise<void> {
    this.work.abort();
    const { signal } = (this.work = new AbortController());
    this.moment = moment;
    this.post({ stale: true });
    try {
      const text = await answer;
      signal.throwIfAborted();
      if (text !== this.drawn?.text)
        this.drawn = { text, svg: await layOut(this.root, text, signal) };
      this.post({});
    } catch (error) {
      if (!signal.aborted)
        this.post({ stale: true, warning: `Not available here: ${messageOf(error)}` });
    }
  }

  private post(status: typeof this.status): void {
    this.status = status;
    void this.panel.webview.postMessage({ ...status, svg: this.drawn?.svg } satisfies Update);
  }
}

export class Graphs implements vscode.Disposable {
  private readonly root: vscode.Uri;
  private readonly program: Program;
  private readonly graphs = new Map<string, Graph>();
  private readonly subscriptions: vscode.Disposable;

  /** @param root The extension's folder. */
  constructor(root: vscode.Uri, program: Program) {
    this.root = root;
    this.program = program;
    this.subscriptions = vscode.Disposable.from(
      program.onDidChange(() => {
        for (const graph of this.graphs.values()) graph.refresh();
      }),
      expressionCommand("irlens.showGraph", "Cannot show", this.show.bind(this)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
    for (const graph of this.graphs.values()) graph.panel.dispose();
  }

  /** Reads the graph first, so that a bad expression opens no tab. */
  private async show(expression: string): Promise<void> {
    const { moment } = this.program;
    const text = await graphText(this.program, expression);
    let graph = this.graphs.get(expression);
    if (graph) {
      graph.panel.reveal(undefined, true);
    } else {
      graph = new Graph(this.root, this.program, expression);
      graph.panel.onDidDispose(() => this.graphs.delete(expression));
      this.graphs.set(expression, graph);
    }
    void graph.draw(moment, text);
    graph.refresh(); // in case the program has moved on meanwhile
  }
}
