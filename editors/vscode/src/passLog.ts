// The passes of one run, from the events of src/server/pass_events.c. They are kept here, so that
// they can be looked at after the program has ended.

/** An event tells of a pass twice: as it begins, and with its verdict. */
export interface PassEvent {
  /** Counts the passes of the run from 1, as they begin. */
  number: number;
  /** The number of the pass around it, or 0. This and the two names come only at the beginning. */
  parent: number;
  /** As a breakpoint names it. */
  name: string;
  /** With what it runs on: "cse on func.func @main". */
  title: string;
  verdict: "running" | "changed" | "unchanged" | "not compared" | "did not finish";
  /** Such as why it was not compared, or how many lines it changed. */
  detail?: string;
  failed?: boolean;
  diff?: string;
}

export interface Pass extends PassEvent {
  inner: Pass[];
}

/** In characters. Beyond it the oldest diffs are dropped. */
const diffLimit = 128 << 20;

export class PassLog {
  /** Names the run in the titles of its tabs. */
  readonly run: number;
  readonly outermost: Pass[] = [];
  readonly byNumber = new Map<number, Pass>();
  private readonly withDiffs: Pass[] = [];
  private diffSize = 0;

  constructor(run: number) {
    this.run = run;
  }

  take(event: PassEvent): void {
    let pass = this.byNumber.get(event.number);
    if (pass) {
      Object.assign(pass, event);
    } else {
      if (event.verdict !== "running") return; // it began before this log did
      pass = { ...event, inner: [] };
      this.byNumber.set(pass.number, pass);
      (this.byNumber.get(pass.parent)?.inner ?? this.outermost).push(pass);
    }
    if (pass.diff) this.countDiff(pass, pass.diff.length);
  }

  /** The program has gone. */
  end(): void {
    for (const pass of this.byNumber.values())
      if (pass.verdict === "running") pass.verdict = "did not finish";
  }

  private countDiff(pass: Pass, size: number): void {
    this.withDiffs.push(pass);
    this.diffSize += size;
    while (this.diffSize > diffLimit) {
      const oldest = this.withDiffs.shift();
      if (!oldest) return;
      this.diffSize -= oldest.diff?.length ?? 0;
      oldest.diff = undefined;
    }
  }
}
