// Filters, search, links and the keyboard. The address's fragment is the only state.

const form = document.getElementById("filters");
const dialog = document.getElementById("detail");
const table = document.querySelector("#matrix table");
const [platformHeads, bandHeads, methodHeads] = [...table.tHead.rows].map((row) =>
  [...row.cells].filter((head) => !head.classList.contains("corner")));
const spans = new Map([...platformHeads, ...bandHeads].map((head) => [head, head.colSpan]));
const rows = [...table.querySelectorAll("tr[data-scenario]")];
const FILTERS = ["q", "platform", "method", "signature", "differ"];
const VERDICTS = ["pass", "fail", "hang", "diverged", "untested"];
let shownColumns = methodHeads.map(() => true);
let applied = "";
let tabStop = null;

const members = (link) => (link ? link.dataset.cells.split(" ").map((number) => data().cells[number]) : []);
// The same as the engine's `squeeze`, so that its patterns work here.
const squeeze = (text) => text.normalize("NFKC").replace(/[\s'"`*_\\‘’“”]+/g, "").toLowerCase();

const summaries = new Map();
function summary(row) {
  if (!summaries.has(row)) {
    const columns = [...row.cells].slice(1).map((slot) => members(slot.querySelector("a")));
    const findings = columns.map((cells) => cells.flatMap((cell) => cell.findings ?? []));
    const facts = new Set(findings.flat().flatMap((finding) => [finding.signature, ...finding.facts.map(([, text]) => text)]));
    const about = data().scenarios.get(row.dataset.scenario)?.summary ?? "";
    summaries.set(row, {
      results: columns.map(([cell]) =>
        cell && VERDICTS.includes(cell.outcome) && `${cell.outcome} ${cell.findings?.[0].signature}`),
      signatures: findings.map((own) => new Set(own.map((finding) => finding.signature))),
      errors: [...facts].filter((text) => /^\w+: ./.test(text)).map(squeeze),
      text: squeeze([row.cells[0].textContent, about, ...facts].join("|")),
    });
  }
  return summaries.get(row);
}

function searcher(query) {
  const whole = squeeze(query.slice(0, 2000));
  const recognised = data().patterns.find(([pattern]) => new RegExp(pattern).test(whole))?.[1];
  const words = query.split(/\s+/).map(squeeze);
  return (row) => row.signatures.some((own) => own.has(recognised))
    || words.every((word) => row.text.includes(word))
    || row.errors.some((error) => whole.includes(error));
}

function showColumns(state) {
  const wanted = methodHeads.map((head) =>
    ["platform", "method"].every((name) => !state.get(name) || head.dataset[name] === state.get(name)));
  wanted.forEach((shown, column) => {
    if (shown === shownColumns[column]) return;
    methodHeads[column].hidden = !shown;
    for (const row of rows) row.cells[column + 1].hidden = !shown;
  });
  shownColumns = wanted;
  for (const heads of [platformHeads, bandHeads]) {
    let first = 0;
    for (const head of heads) {
      const width = wanted.slice(first, (first += spans.get(head))).filter(Boolean).length;
      head.hidden = !width;
      head.colSpan = width || 1;
    }
  }
  const count = wanted.filter(Boolean).length;
  table.style.width = `calc(var(--first-column) + ${count} * var(--column))`;
  for (const head of table.querySelectorAll(".family th")) head.colSpan = count + 1;
}

function showRows(state) {
  const visible = (values) => values.filter((value, column) => value && shownColumns[column]);
  const tests = [
    state.get("q")?.trim() && searcher(state.get("q")),
    state.get("signature") && ((row) => visible(row.signatures).some((own) => own.has(state.get("signature")))),
    state.get("differ") && ((row) => new Set(visible(row.results)).size > 1),
  ].filter(Boolean);
  let previous = null;
  for (const row of rows) {
    row.hidden = !tests.every((test) => test(summary(row)));
    if (row.hidden) continue;
    row.classList.toggle("alone", previous?.dataset.scenario !== row.dataset.scenario);
    previous = row;
  }
  for (const body of table.tBodies) body.hidden = !body.querySelector("tr[data-scenario]:not([hidden])");
  const count = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = count ? `${count} of ${rows.length} rows` : "No row matches";
}

// The matrix is one stop for Tab; the arrow keys move within it.
function moveTabStop(link) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = link;
  if (link) link.tabIndex = 0;
}
const linksOf = (row) => [...row.querySelectorAll("td:not([hidden]) a")];

function filterFragment() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value)).toString();
}

function applyFilters() {
  const fragment = filterFragment();
  if (fragment === applied) return;
  applied = fragment;
  const state = new URLSearchParams(fragment);
  showColumns(state);
  showRows(state);
  moveTabStop(table.querySelector("tr:not([hidden]) > td:not([hidden]) a"));
}

function showFiltersInAddress() {
  history.replaceState(null, "", applied ? `#${applied}` : location.href.split("#")[0]);
}

function openCell(fragment) {
  const number = data().cells.findIndex((cell) => cell.link === fragment);
  if (number < 0) return;
  const link = table.querySelector(`a[data-cells~="${number}"]`);
  const close = drawDetail(dialog, data().cells[number], members(link));
  if (link?.offsetParent) moveTabStop(link);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}

function followAddress() {
  const fragment = location.hash;
  if (fragment.startsWith("#cell=")) return openCell(fragment);
  if (dialog.open) dialog.close();
  const target = document.getElementById(fragment.slice(1));
  if (target) {
    target.open = true;
    return;
  }
  const state = new URLSearchParams(fragment.slice(1));
  for (const name of FILTERS) {
    const field = form.elements[name];
    if (field.type === "checkbox") field.checked = state.has(name);
    else field.value = state.get(name) ?? "";
  }
  applyFilters();
  if (fragment.startsWith("#signature=")) form.scrollIntoView();
}

function neighbour(link, key) {
  const row = link.closest("tr");
  const across = linksOf(row);
  const down = rows.filter((other) => !other.hidden)
    .map((other) => other.cells[link.parentNode.cellIndex].querySelector("a")).filter(Boolean);
  const step = (links, by) => links[links.indexOf(link) + by] ?? link;
  return {
    ArrowLeft: step(across, -1), ArrowRight: step(across, 1), ArrowUp: step(down, -1), ArrowDown: step(down, 1),
    Home: across[0], End: across.at(-1),
  }[key];
}

table.addEventListener("keydown", (event) => {
  const plain = !(event.altKey || event.ctrlKey || event.metaKey);
  const next = plain && event.target.matches("td a") && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  moveTabStop(next);
  next.focus();
});
table.addEventListener("click", (event) => event.target.matches("td") && event.target.querySelector("a")?.click());
form.addEventListener("input", () => {
  applyFilters();
  showFiltersInAddress();
});
form.addEventListener("submit", (event) => event.preventDefault());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => {
  if (dialog.open) return;
  if (location.hash.startsWith("#cell=")) showFiltersInAddress();
  if (document.activeElement === document.body || dialog.contains(document.activeElement)) tabStop?.focus();
});
window.addEventListener("hashchange", followAddress);

moveTabStop(table.querySelector("td a"));
form.hidden = false;
followAddress();
