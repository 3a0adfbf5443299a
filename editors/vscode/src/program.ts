// The program that is being debugged: whether it stands still, and what irlens says of it there.
import * as vscode from "vscode";

/** As much of a DAP message as the extension reads. */
export interface Message {
  type: "request" | "response" | "event";
  seq: number;
  request_seq?: number;
  command?: string;
  event?: string;
  success?: boolean;
  arguments?: { context?: string };
  body?: { stackFrames?: { id: number }[] };
}

/** Whose printer writes the IR. irlens's own reads only memory, and the compiler's runs code. */
export type Printer = "memory" | "compiler";

/** What DAP's `evaluate` answers. */
export interface Evaluation {
  result: string;
  /** Of a file for the value's whole text. */
  irlensSuffix?: string;
}

const resuming = ["continue", "next", "stepIn", "stepOut", "restart"];

/** Follows the messages of one session, since VS Code tells an extension little of them. */
class SessionState {
  readonly session: vscode.DebugSession;
  /** Of this stop, the top one first. VS Code may still have one of the last stop selected. */
  readonly frames = new Set<number>();
  /** Counts what may have changed the IR or its text. */
  changes = 0;
  /** The requests that were typed in the console, which may assign or call, by their `seq`. */
  private readonly typed = new Set<number | undefined>();

  constructor(session: vscode.DebugSession) {
    this.session = session;
  }

  /** Whether the message makes a difference. */
  take(message: Message): boolean {
    const { type, command = "", event = "" } = message;
    if (type === "request") {
      if (message.arguments?.context === "repl") this.typed.add(message.seq);
      return false;
    }
    if (message.body?.stackFrames) {
      for (const frame of message.body.stackFrames) this.frames.add(frame.id);
      return true;
    }
    const resumed = event === "continued" || (resuming.includes(command) && message.success);
    if (resumed || event === "stopped") {
      this.frames.clear();
    } else if (event !== "invalidated" && !this.typed.delete(message.request_seq)) {
      return false;
    }
    this.changes++;
    return true;
  }
}

export class Program implements vscode.Disposable {
  private readonly sessions = new Map<string, SessionState>();
  private printer: Printer = "memory";
  private readonly changes = new vscode.EventEmitter<void>();
  /** Fires when `moment` or `absence` may have changed. */
  readonly onDidChange = this.changes.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changes,
    vscode.debug.onDidChangeActiveStackItem(() => {
      this.changes.fire();
    }),
    vscode.debug.registerDebugAdapterTrackerFactory("irlens", {
      createDebugAdapterTracker: (session) => this.track(session),
    }),
  );

  /** Stays the same only while every expression keeps its text. Undefined if none has one. */
  get moment(): string | undefined {
    const frame = this.frame;
    return frame && `${frame.state.session.id} ${frame.id} ${frame.state.changes}`;
  }

  /** Why there is no `moment`. */
  get absence(): string {
    return this.sessions.size ? "the program is running" : "the session has ended";
  }

  /** Evaluates in the selected frame. `extra` joins the arguments of the request. */
  async evaluate(expression: string, context: string, extra?: object): Promise<Evaluation> {
    const frame = this.frame;
    if (!frame) throw new Error(this.absence);
    const request = { expression, frameId: frame.id, context, ...extra };
    return (await frame.state.session.customRequest("evaluate", request)) as Evaluation;
  }

  /** The whole text of a built-in such as `$ir(x)`. */
  async textOf(expression: string, printer: Printer = "memory"): Promise<string> {
    const extra = printer === "compiler" ? { text: printer } : undefined;
    return (await this.evaluate(expression, "clipboard", extra)).result;
  }

  /** The text from before a pass is printed as that begins, so irlens must know ahead. */
  keepTextsOf(printer: Printer): void {
    if (printer === this.printer) return;
    this.printer = printer;
    for (const { session } of this.sessions.values()) this.tellPrinter(session);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** The selected frame. Until VS Code has selected one, or if none has a source, the top one. */
  private get frame(): { state: SessionState; id: number } | undefined {
    const item = vscode.debug.activeStackItem;
    const stopped = [...this.sessions.values()].filter((each) => each.frames.size);
    const state = this.sessions.get(item?.session.id ?? "") ?? stopped[0];
    if (!state) return undefined;
    if (
      item instanceof vscode.DebugStackFrame &&
      item.session.id === state.session.id &&
      state.frames.has(item.frameId)
    )
      return { state, id: item.frameId };
    const [top] = state.frames;
    return top === undefined ? undefined : { state, id: top };
  }

  private tellPrinter(session: vscode.DebugSession): void {
    // If the session has ended meanwhile, the next one is told.
    session.customRequest("irlens/text", { text: this.printer }).then(undefined, () => undefined);
  }

  private track(session: vscode.DebugSession): vscode.DebugAdapterTracker {
    const state = new SessionState(session);
    const take = (message: Message) => {
      if (message.event === "initialized" && this.printer !== "memory") this.tellPrinter(session);
      if (message.event === "terminated") end();
      else if (state.take(message)) this.changes.fire();
    };
    const end = () => {
      if (this.sessions.delete(session.id)) this.changes.fire();
    };
    this.sessions.set(session.id, state);
    this.changes.fire();
    return {
      onWillReceiveMessage: take,
      onDidSendMessage: take,
      onWillStopSession: end,
      onExit: end,
    };
  }
}
