// The script of `irlens trace --html`. It only ever sets textContent, so the program's text stays
// text. trace_html.c writes the data, in which a string is its position in `strings`.
/* global document, window, HTMLElement */

/**
 * @typedef {object} Pass
 * @property {number} number
 * @property {string} title
 * @property {string} verdict
 * @property {string} details
 * @property {number} added
 * @property {number} removed
 * @property {number[]} diff Its lines.
 * @property {number} before A position in `texts`, or -1.
 * @property {number} after
 *
 * @typedef {object} IrText
 * @property {number[]} lines
 * @property {number[]} ops For each line, the op that starts there, or 0.
 *
 * @typedef {object} Op
 * @property {number} kind
 * @property {[text: number, pass: number, place: number][]} steps
 * @property {[relation: number, op: number][]} sources
 * @property {number} [successor]
 *
 * @typedef {object} Trace
 * @property {string} command
 * @property {string[]} strings
 * @property {IrText[]} texts
 * @property {Pass[]} passes
 * @property {Record<number, Op>} ops
 *
 * @typedef {{text: string, style: string, op: number}} Line
 */

/** @param {string} id */
function part(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} tag @param {string} style @param {string} [text] */
function element(tag, style, text = "") {
  const made = document.createElement(tag);
  made.className = style;
  made.textContent = text;
  return made;
}

/** @type {Trace} */
const trace = JSON.parse(part("data").textContent);
const search = /** @type {HTMLInputElement} */ (part("search"));

/** @param {number} position */
const string = (position) => trace.strings[position] ?? "";
/** @param {Pass} pass */
const isIdle = (pass) => pass.verdict === "unchanged";

const state = {
  pass: trace.passes.find((pass) => !isIdle(pass)) ?? trace.passes[0],
  showsWhole: false,
  op: 0,
  /** The chosen op, those that it came from, and those that took its place. @type {Set<number>} */
  family: new Set(),
  /** Idle passes that the user has unfolded. @type {Set<Pass>} */
  unfolded: new Set(),
};

// ---- Ops ----

/** @param {number} id */
function familyOf(id) {
  const family = new Set(id ? [id] : []);
  for (const member of family)
    for (const [, source] of trace.ops[member]?.sources ?? []) family.add(source);
  for (let next = trace.ops[id]?.successor; next && !family.has(next);) {
    family.add(next);
    next = trace.ops[next]?.successor;
  }
  return family;
}

/** The passes that did something to the family, in their order. */
function followedPasses() {
  const numbers = new Set();
  for (const member of state.family)
    for (const [, number] of trace.ops[member]?.steps ?? []) numbers.add(number);
  return trace.passes.filter((pass) => numbers.has(pass.number));
}

/** @param {number} id @param {Set<number>} seen @returns {HTMLElement[]} */
function historyOf(id, seen) {
  const op = trace.ops[id];
  if (!op || seen.has(id)) return [];
  seen.add(id);
  const steps = op.steps.map(([text, number, place]) => {
    const pass = trace.passes.find((each) => each.number === number);
    const words = element(pass ? "button" : "span", "", string(text));
    words.onclick = () => {
      if (pass) choosePass(pass);
    };
    const row = element("div", "");
    row.append(words, element("span", "dim", string(place)));
    return row;
  });
  const sources = op.sources.map(([relation, source]) => {
    const row = element("div", "");
    row.append(opLink(string(relation), source), ...historyOf(source, seen));
    return row;
  });
  return [...steps.slice(0, 1), ...sources, ...steps.slice(1)];
}

/** @param {string} relation @param {number} id */
function opLink(relation, id) {
  const link = element("button", "", `${relation} ${string(trace.ops[id]?.kind ?? -1)}`);
  link.onclick = () => {
    chooseOp(id);
  };
  return link;
}

function drawHistory() {
  const panel = part("history");
  const op = trace.ops[state.op];
  panel.hidden = !op;
  if (!op) return;
  panel.replaceChildren(element("h2", "", string(op.kind)), ...historyOf(state.op, new Set()));
  if (!op.successor) return;
  const row = element("div", "");
  row.append(opLink("follow it to", op.successor));
  panel.append(row);
}

// ---- The list of passes ----

/** @param {Pass} pass @param {string} query */
function fits(pass, query) {
  /** @param {string} text */
  const has = (text) => text.toLowerCase().includes(query);
  return has(pass.title) || pass.diff.map(string).some((line) => /^[+-]/.test(line) && has(line));
}

/** Those that have a row of their own. A search unfolds all that it finds. */
function listedPasses() {
  const query = search.value.trim().toLowerCase();
  if (query) return trace.passes.filter((pass) => fits(pass, query));
  return trace.passes.filter(
    (pass) => !isIdle(pass) || state.unfolded.has(pass) || pass === state.pass,
  );
}

/** @param {Pass} pass @param {boolean} isFollowed */
function passRow(pass, isFollowed) {
  const row = element("button", `pass ${isIdle(pass) ? "idle" : ""}`);
  row.classList.toggle("followed", isFollowed);
  row.title = pass.title;
  row.tabIndex = pass === state.pass ? 0 : -1;
  row.setAttribute("aria-current", String(pass === state.pass));
  row.append(element("span", "number dim", String(pass.number)));
  row.append(element("span", "name", pass.title));
  if (pass.verdict === "changed")
    row.append(
      element("span", "plus", `+${pass.added}`),
      element("span", "minus", `−${pass.removed}`),
    );
  else if (!isIdle(pass)) row.append(element("span", "minus", pass.verdict));
  row.onclick = () => {
    choosePass(pass);
  };
  return row;
}

/** @param {Pass[]} idle */
function foldRow(idle) {
  const row = element("button", "fold", `▸ ${idle.length} idle pass${idle.length > 1 ? "es" : ""}`);
  row.onclick = () => {
    for (const pass of idle) state.unfolded.add(pass);
    if (idle[0]) choosePass(idle[0]);
  };
  return row;
}

function drawPasses() {
  const list = part("passes");
  const hadFocus = list.contains(document.activeElement);
  const listed = new Set(listedPasses());
  const followed = new Set(followedPasses());
  const isSearch = search.value.trim() !== "";
  const rows = document.createDocumentFragment();
  /** @type {Pass[]} */
  let idle = [];
  for (const pass of [...trace.passes, undefined]) {
    if (pass && !listed.has(pass)) {
      idle.push(pass);
      continue;
    }
    if (idle.length && !isSearch) rows.append(foldRow(idle));
    idle = [];
    if (pass) rows.append(passRow(pass, followed.has(pass)));
  }
  list.replaceChildren(rows);
  const changed = trace.passes.filter((pass) => pass.verdict === "changed").length;
  part("count").textContent = isSearch
    ? `${listed.size} of ${trace.passes.length} passes match`
    : `${trace.passes.length} passes, ${changed} changed the IR`;
  const current = list.querySelector("[aria-current=true]");
  current?.scrollIntoView({ block: "nearest" });
  if (hadFocus && current instanceof HTMLElement) current.focus();
}

// ---- The IR ----

/** A diff keeps the names that values had before the pass. @param {string} line */
const withoutNames = (line) => line.replace(/[%^#!][\w.$-]+/g, "").trim();

/** @param {number} text @param {number} position @param {string} line As the diff has it. */
function opAt(text, position, line) {
  const whole = trace.texts[text];
  const isSame = withoutNames(string(whole?.lines[position] ?? -1)) === withoutNames(line.slice(1));
  return (isSame ? whole?.ops[position] : 0) ?? 0;
}

/** @param {Pass} pass @returns {Line[]} */
function diffLines(pass) {
  let [before, after] = [0, 0];
  const lines = pass.diff.map(string);
  return lines.slice(lines[0]?.startsWith("---") ? 2 : 0).map((text) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) {
      [before, after] = [Number(hunk[1]) - 1, Number(hunk[2]) - 1];
      return { text, style: "hunk", op: 0 };
    }
    if (text[0] === "-") return { text, style: "removed", op: opAt(pass.before, before++, text) };
    if (text[0] !== "+") before++;
    return { text, style: text[0] === "+" ? "added" : "", op: opAt(pass.after, after++, text) };
  });
}

/** @param {Pass} pass @returns {Line[]} */
function wholeLines(pass) {
  const text = trace.texts[pass.after < 0 ? pass.before : pass.after];
  if (!text) return [{ text: "The IR could not be read.", style: "hunk", op: 0 }];
  return text.lines.map((line, i) => ({ text: string(line), style: "", op: text.ops[i] ?? 0 }));
}

function opRows() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (part("code").querySelectorAll("[data-op]"))];
}

function markOps() {
  for (const row of opRows()) {
    const op = Number(row.dataset.op);
    row.classList.toggle("followed", state.family.has(op));
    row.setAttribute("aria-selected", String(op === state.op));
  }
}

function drawCode() {
  const pass = state.pass;
  if (!pass) return;
  const showsWhole = state.showsWhole || pass.diff.length === 0;
  const when = pass.after < 0 ? "before" : "after";
  part("title").textContent = `${pass.number}  ${pass.title}`;
  part("details").textContent = pass.details + (showsWhole ? ` · the IR ${when} it` : "");
  part("show-diff").setAttribute("aria-pressed", String(!showsWhole));
  part("show-whole").setAttribute("aria-pressed", String(showsWhole));
  const rows = document.createDocumentFragment();
  for (const line of showsWhole ? wholeLines(pass) : diffLines(pass)) {
    const row = rows.appendChild(element("div", line.style, line.text));
    if (!line.op) continue;
    row.dataset.op = String(line.op);
    row.setAttribute("role", "option");
  }
  part("code").replaceChildren(rows);
  part("code").scrollTop = 0;
  markOps();
  part("code").querySelector(".followed")?.scrollIntoView({ block: "center" });
}

// ---- What the user does ----

/** @param {Pass | undefined} pass */
function choosePass(pass) {
  if (!pass) return;
  state.pass = pass;
  window.history.replaceState(null, "", `#${pass.number}`);
  drawPasses();
  drawCode();
}

/** @param {number} id */
function chooseOp(id) {
  state.op = id;
  state.family = familyOf(id);
  drawPasses();
  drawHistory();
  markOps();
  part("code").querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
}

/** @param {boolean} showsWhole */
function chooseView(showsWhole) {
  state.showsWhole = showsWhole;
  drawCode();
}

/** @param {Pass[]} passes @param {1 | -1} direction */
function movePass(passes, direction) {
  const now = state.pass?.number ?? 0;
  if (direction > 0) choosePass(passes.find((pass) => pass.number > now));
  else choosePass(passes.findLast((pass) => pass.number < now));
}

/** @param {1 | -1} direction */
function moveOp(direction) {
  const rows = opRows();
  /** @param {HTMLElement} row */
  const isChosen = (row) => Number(row.dataset.op) === state.op;
  const row = rows[direction > 0 ? rows.findLastIndex(isChosen) + 1 : rows.findIndex(isChosen) - 1];
  if (row) chooseOp(Number(row.dataset.op));
}

/** @type {Record<string, () => void>} */
const keys = {
  "/": () => search.focus(),
  j: () => movePass(listedPasses(), 1),
  k: () => movePass(listedPasses(), -1),
  "]": () => movePass(followedPasses(), 1),
  "[": () => movePass(followedPasses(), -1),
  n: () => moveOp(1),
  p: () => moveOp(-1),
  d: () => chooseView(false),
  w: () => chooseView(true),
  Escape: () => chooseOp(0),
};

/** @param {KeyboardEvent} event @returns {(() => void) | undefined} */
function actionFor(event) {
  const isInCode = event.target === part("code");
  if (event.key === "ArrowDown") return isInCode && opRows().length ? keys.n : keys.j;
  if (event.key === "ArrowUp") return isInCode && opRows().length ? keys.p : keys.k;
  if (event.target !== search) return keys[event.key];
  if (event.key !== "Enter") return undefined;
  return () => {
    choosePass(listedPasses()[0]);
    part("code").focus();
  };
}

document.onkeydown = (event) => {
  const action = event.ctrlKey || event.metaKey ? undefined : actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
};
part("code").onclick = (event) => {
  const op = event.target instanceof HTMLElement && event.target.dataset.op;
  if (op) chooseOp(Number(op));
};
part("show-diff").onclick = () => chooseView(false);
part("show-whole").onclick = () => chooseView(true);
search.oninput = drawPasses;

document.title = `irlens trace: ${trace.command}`;
part("command").textContent = part("command").title = trace.command;
part("title").textContent = "No pass ran";
drawPasses();
choosePass(trace.passes.find((pass) => `#${pass.number}` === window.location.hash) ?? state.pass);
