// The views, links and the keyboard. The address's fragment is the only state.

const form = document.getElementById("filters");
const dialog = document.getElementById("detail");
const tabs = document.getElementById("views");
const GRID_FILTERS = ["platform", "method", "signature", "differ"];
// A view with a `single` can show one package alone, which the address names by that key.
const VIEWS = {
  projects: { filter: filterProjects, hint: "Type a project's name", single: "project" },
  defaults: { filter: filterDefaults, hint: "Paste an error line, or type a name" },
  libraries: { filter: filterLibraries, hint: "Type a package's name", single: "library" },
  grid: { filter: filterGrid, hint: "Paste an error line, or type a name" },
};
const section = (name) => document.getElementById(`view-${name}`);
let state = { view: tabs.dataset.first };
let tabStop = null;

// A table's cells are one stop for Tab; the arrow keys move among them.
function moveTabStop(link) {
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = link;
  if (link) link.tabIndex = 0;
}

function fragmentOf({ view, library, project, ...filters }) {
  const given = Object.entries(filters).filter(([, value]) => value);
  const named = view === tabs.dataset.first && !given.length ? [] : [["view", view]];
  return new URLSearchParams(library ? { library } : project ? { project } : [...named, ...given]).toString();
}

function stateOf(fragment) {
  const given = Object.fromEntries(new URLSearchParams(fragment));
  const implied = Object.keys(VIEWS).find((name) => given[VIEWS[name].single])
    ?? (GRID_FILTERS.some((name) => given[name]) && "grid");
  const view = [given.view, implied, tabs.dataset.first].find((name) => section(name));
  const kept = ["q", ...(view === "grid" ? GRID_FILTERS : [VIEWS[view].single].filter(Boolean))];
  return { view, ...Object.fromEntries(kept.map((name) => [name, given[name]])) };
}

function show() {
  const { view, q, library, project } = state;
  for (const tab of tabs.children) {
    section(tab.dataset.view).hidden = tab.dataset.view !== view;
    tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
    tab.href = `#${new URLSearchParams({ view: tab.dataset.view, ...(q && { q }) })}`;
  }
  document.body.dataset.view = view;
  form.elements.q.placeholder = VIEWS[view].hint;
  const count = VIEWS[view].filter(section(view), { ...state, q: q?.trim() });
  const filtered = q || library || project || GRID_FILTERS.some((name) => state[name]);
  document.getElementById("shown").textContent = filtered ? count : "";
  document.getElementById("elsewhere").replaceChildren(...namesakes(q?.trim() || library || project, view));
  moveTabStop(section(view).querySelector("tbody:not([hidden]) > tr:not([hidden]) > td:not([hidden]) a"));
}

// Links to the package of that name in the other views that have it.
function namesakes(name, view) {
  return Object.entries(VIEWS).filter(([other, { single }]) => name && single && other !== view
    && section(other)?.querySelector(`tbody[data-${single}="${CSS.escape(packageName(name))}"]`))
    .map(([other, { single }]) =>
      html("a", { href: `#${new URLSearchParams({ [single]: packageName(name) })}` }, `${packageName(name)} in ${other[0].toUpperCase()}${other.slice(1)}`));
}

function showStateInAddress() {
  const fragment = fragmentOf(state);
  history.replaceState(null, "", fragment ? `#${fragment}` : location.href.split("#")[0]);
}

function openCell(fragment) {
  const number = data().cells.findIndex((cell) => cell.link === fragment);
  if (number < 0) return;
  const [link, inGrid] = [state.view, "grid"].map((name) => section(name).querySelector(`a[data-cells~="${number}"]`));
  const close = drawDetail(dialog, data().cells[number], members(link ?? inGrid));
  if (link?.offsetParent) moveTabStop(link);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}

function followAddress() {
  const fragment = location.hash.slice(1);
  if (fragment.startsWith("cell=")) return openCell(location.hash);
  if (dialog.open) dialog.close();
  const target = !fragment.includes("=") && document.getElementById(fragment);
  if (target) {
    target.open = true;
    return;
  }
  state = stateOf(fragment);
  for (const name of ["q", ...GRID_FILTERS]) {
    const field = form.elements[name];
    if (field.type === "checkbox") field.checked = Boolean(state[name]);
    else field.value = state[name] ?? "";
  }
  show();
  if (state.library || state.project || fragment.startsWith("signature=")) tabs.scrollIntoView();
}

function neighbour(link, key) {
  const across = [...link.closest("tr").querySelectorAll(":scope > :not([hidden]) a[data-cells]")];
  const down = rowsOf(link.closest("table")).filter((row) => !row.hidden && !row.parentNode.hidden)
    .map((row) => row.cells[link.parentNode.cellIndex].querySelector("a")).filter(Boolean);
  const step = (links, by) => links[links.indexOf(link) + by] ?? link;
  return {
    ArrowLeft: step(across, -1), ArrowRight: step(across, 1), ArrowUp: step(down, -1), ArrowDown: step(down, 1),
    Home: across[0], End: across.at(-1),
  }[key];
}

const matrix = document.getElementById("matrix");
matrix.addEventListener("keydown", (event) => {
  const plain = !(event.altKey || event.ctrlKey || event.metaKey);
  const next = plain && event.target.matches("a[data-cells]") && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  moveTabStop(next);
  next.focus();
});
matrix.addEventListener("click", (event) => event.target.matches("td") && event.target.querySelector("a")?.click());
form.addEventListener("input", () => {
  state = stateOf(new URLSearchParams([["view", state.view], ...new FormData(form)]));
  show();
  showStateInAddress();
});
form.addEventListener("submit", (event) => event.preventDefault());
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
dialog.addEventListener("close", () => {
  if (dialog.open) return;
  if (location.hash.startsWith("#cell=")) showStateInAddress();
  if (document.activeElement === document.body || dialog.contains(document.activeElement)) tabStop?.focus();
});
window.addEventListener("hashchange", followAddress);

form.hidden = false;
followAddress();
if (!document.body.dataset.view) show(); // the address named a cell or a heading
