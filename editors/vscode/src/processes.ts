// The list behind ${command:pickProcess}.
import { readdir, readFile, stat } from "node:fs/promises";
import * as vscode from "vscode";

interface Process extends vscode.QuickPickItem {
  pid: number;
  started: number;
}

/** Nothing for a kernel thread, a process that has ended, or one that this user cannot debug. */
async function describe(pid: number): Promise<Process[]> {
  try {
    const [{ uid }, commandLine, status] = await Promise.all([
      stat(`/proc/${pid}`),
      readFile(`/proc/${pid}/cmdline`, "utf8"),
      readFile(`/proc/${pid}/stat`, "utf8"),
    ]);
    if (!commandLine || ![0, uid].includes(process.geteuid?.() ?? 0)) return [];
    const nameEnd = status.lastIndexOf(")");
    return [
      {
        pid,
        started: Number(status.slice(nameEnd + 2).split(" ")[19]),
        label: status.slice(status.indexOf("(") + 1, nameEnd),
        description: String(pid),
        detail: commandLine.replace(/[\0\n]/g, " ").trim(),
      },
    ];
  } catch {
    return [];
  }
}

async function newestFirst(): Promise<Process[]> {
  const pids = (await readdir("/proc")).map(Number).filter((pid) => pid && pid !== process.pid);
  const processes = await Promise.all(pids.map(describe));
  return processes.flat().sort((a, b) => b.started - a.started);
}

export async function pickProcess(): Promise<string | undefined> {
  const picked = await vscode.window.showQuickPick(newestFirst(), {
    placeHolder: "The process to attach to, by name, id or command line",
    matchOnDescription: true,
    matchOnDetail: true,
  });
  return picked?.pid.toString();
}
