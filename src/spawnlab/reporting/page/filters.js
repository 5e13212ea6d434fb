// Which rows and columns each view shows.

const VERDICTS = ["pass", "fail", "hang", "diverged", "untested", "unsure"];
const rowsOf = (view) => [...view.querySelectorAll("tr[data-scenario]")];
const members = (link) => (link ? link.dataset.cells.split(" ").map((number) => data().cells[number]) : []);
// The same as the engine's `squeeze`, so that its patterns work here.
const squeeze = (text) => text.normalize("NFKC").replace(/[\s'"`*_\\‘’“”]+/g, "").toLowerCase();
const packageName = (text) => text.trim().toLowerCase().replace(/[-_.]+/g, "-");

const summaries = new Map();
function summary(row) {
  if (!summaries.has(row)) {
    const columns = [...row.cells].slice(1).map((slot) => members(slot.querySelector("a")));
    const findings = columns.map((cells) => cells.flatMap((cell) => cell.findings ?? []));
    const facts = new Set(findings.flat().flatMap((finding) => [finding.signature, ...finding.facts.map(([, text]) => text)]));
    const { title, summary: about, library, project } = data().scenarios.get(row.dataset.scenario) ?? {};
    summaries.set(row, {
      results: columns.map(([cell]) =>
        cell && VERDICTS.includes(cell.outcome) && `${cell.outcome} ${cell.findings?.[0].signature}`),
      signatures: findings.map((own) => new Set(own.map((finding) => finding.signature))),
      errors: [...facts].filter((text) => /^\w+: ./.test(text)).map(squeeze),
      text: squeeze([row.cells[0].textContent, title, about, library, project, ...facts].join("|")),
      packages: new Set([library, project, ...columns.flat().flatMap((cell) => cell.packages?.match(/[^\s,]+(?= )/g) ?? [])]),
    });
  }
  return summaries.get(row);
}

function searcher(query) {
  const whole = squeeze(query.slice(0, 2000));
  const recognised = data().patterns.find(([pattern]) => new RegExp(pattern).test(whole))?.[1];
  const words = query.split(/\s+/).map(squeeze);
  return (row) => row.packages.has(packageName(query))
    || row.signatures.some((own) => own.has(recognised))
    || words.every((word) => row.text.includes(word))
    || row.errors.some((error) => whole.includes(error));
}

function showRows(view, tests) {
  const rows = rowsOf(view);
  let previous = null;
  for (const row of rows) {
    row.hidden = !tests.every((test) => test(summary(row)));
    if (row.hidden) continue;
    row.classList.toggle("alone", previous?.dataset.scenario !== row.dataset.scenario);
    previous = row;
  }
  for (const body of view.querySelectorAll("tbody:not(.tally)")) {
    body.hidden = !body.querySelector("tr[data-scenario]:not([hidden])");
  }
  const count = rows.filter((row) => !row.hidden).length;
  return count ? `${count} of ${rows.length} rows` : "No row matches";
}

function filterDefaults(view, { q }) {
  document.getElementById("tally").hidden = Boolean(q);
  return showRows(view, q ? [searcher(q)] : []);
}

// A package's name wins over a mention of it in another's text. Returns how many are shown, and of how many.
function filterPackages(view, kind, q, alone, drawNotes) {
  const bodies = [...view.querySelectorAll(`tbody[data-${kind}]`)];
  let shown = bodies.filter(({ dataset }) =>
    (alone ? dataset[kind] === packageName(alone) : dataset[kind].includes(packageName(q ?? ""))));
  if (q && !shown.length) {
    const matches = searcher(q);
    shown = bodies.filter((body) => rowsOf(body).some((row) => matches(summary(row))));
  }
  for (const body of bodies) body.hidden = !shown.includes(body);
  view.querySelector(".back").hidden = !alone;
  for (const notes of view.querySelectorAll(".package-notes")) {
    notes.hidden = shown.length !== 1 || notes.dataset[kind] !== shown[0].dataset[kind];
    if (notes.hidden) continue;
    drawNotes?.(notes, new Set(rowsOf(shown[0]).map((row) => row.dataset.scenario)));
    drawBadgeMarkdown(notes, `#${kind}=${notes.dataset[kind]}`);
  }
  return [shown.length, bodies.length];
}

function filterLibraries(view, { q, library }) {
  const [shown, all] = filterPackages(view, "library", q, library, drawLibraryNotes);
  return shown ? `${shown} of ${all} libraries` : "No library here matches";
}

function filterProjects(view, { q, project }) {
  view.querySelector(".tally").hidden = Boolean(q || project);
  const [shown, all] = filterPackages(view, "project", q, project);
  return shown ? `${shown} of ${all} projects` : "No project here matches";
}

const gridTable = document.querySelector("table.grid");
const [platformHeads, bandHeads, methodHeads] = [...gridTable.tHead.rows].map((row) =>
  [...row.cells].filter((head) => !head.classList.contains("corner")));
const spans = new Map([...platformHeads, ...bandHeads].map((head) => [head, head.colSpan]));

function showColumns(state) {
  const rows = rowsOf(gridTable);
  const wanted = methodHeads.map((head) =>
    ["platform", "method"].every((name) => !state[name] || head.dataset[name] === state[name]));
  wanted.forEach((shown, column) => {
    if (shown !== methodHeads[column].hidden) return;
    methodHeads[column].hidden = !shown;
    for (const row of rows) row.cells[column + 1].hidden = !shown;
  });
  for (const heads of [platformHeads, bandHeads]) {
    let first = 0;
    for (const head of heads) {
      const width = wanted.slice(first, (first += spans.get(head))).filter(Boolean).length;
      head.hidden = !width;
      head.colSpan = width || 1;
    }
  }
  const count = wanted.filter(Boolean).length;
  gridTable.style.width = `calc(var(--first-column) + ${count} * var(--column))`;
  for (const head of gridTable.querySelectorAll(".family th")) head.colSpan = count + 1;
  return wanted;
}

function filterGrid(view, state) {
  const shown = showColumns(state);
  const visible = (values) => values.filter((value, column) => value && shown[column]);
  return showRows(view, [
    state.q && searcher(state.q),
    state.signature && ((row) => visible(row.signatures).some((own) => own.has(state.signature))),
    state.differ && ((row) => new Set(visible(row.results)).size > 1),
  ].filter(Boolean));
}
