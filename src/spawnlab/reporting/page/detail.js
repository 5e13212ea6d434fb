// Draws one cell in the dialog.

// A cell comes as references to shared values, which are looked up only when they are read.
function unpacked({ cells, fields, separators, shared }) {
  const readers = {};
  fields.forEach((name, position) => Object.defineProperty(readers, name, {
    get() {
      const reference = this.references[position];
      if (!Array.isArray(reference)) return shared[reference];
      const pieces = reference.map((number) => shared[number]);
      return name in separators ? pieces.join(separators[name]) : pieces;
    },
  }));
  return cells.map((references) => Object.assign(Object.create(readers), { references }));
}

let parsed;
function data() {
  if (!parsed) {
    parsed = JSON.parse(document.getElementById("data").textContent);
    parsed.cells = unpacked(parsed);
    for (const name of ["scenarios", "signatures"]) {
      parsed[name] = new Map(parsed[name].map((item) => [item.id, item]));
    }
  }
  return parsed;
}

const block = (...children) => html("pre", { tabindex: 0 }, ...children);
const folded = (label, text, open) =>
  text && html("details", open ? { open: "" } : {}, html("summary", {}, label), block(text));

function sideBySide([effect, [heads, ...rows]]) {
  const row = (tag, texts) => html("tr", {}, texts.map((text) => html(tag, {}, html("code", {}, text))));
  return [html("dt", {}, effect), html("dd", {},
    html("table", { class: "sides" }, row("th", heads), rows.map((texts) => row("td", texts))))];
}

function findingCard(finding, kind = finding.cause ? "Cause" : "Symptom") {
  const signature = data().signatures.get(finding.signature);
  const repeats = finding.count > 1 ? `, ${finding.count} times` : "";
  return html("article", { class: `finding ${kind.toLowerCase()}` },
    html("h3", {}, `${kind}: ${signature?.title ?? finding.signature} `,
      html("code", {}, finding.signature + repeats)),
    html("dl", {},
      finding.facts.map(([label, text]) => [html("dt", {}, label), html("dd", label ? {} : { class: "source" }, html("code", {}, text))]),
      finding.differences.flatMap(sideBySide),
      finding.advice.map(([label, text]) => [html("dt", {}, label), html("dd", {}, data().shared[text])])));
}

function programs(listings) {
  const figures = listings.map((listing) => {
    const others = listings.filter((other) => other !== listing);
    const elsewhere = new Set(others.flatMap((other) => other.text.split("\n")));
    const lines = listing.text.trimEnd().split("\n").map((line) => [
      others.length && line && !elsewhere.has(line) ? html("span", { class: "changed" }, line) : line, "\n"]);
    return html("figure", {},
      html("figcaption", {}, html("b", {}, listing.variant), " ", html("code", { class: "quiet" }, listing.file)),
      block(lines));
  });
  return figures.length && [html("h3", {}, figures.length > 1 ? "The programs" : "The program"),
    html("div", { class: "programs" }, figures)];
}

function references(addresses) {
  const item = (address) =>
    html("li", {}, /^https?:\/\//i.test(address) ? html("a", { href: address, rel: "noreferrer" }, address) : address);
  return addresses.length && [html("h3", {}, "References"), html("ul", { class: "notes" }, addresses.map(item))];
}

// `siblings` are the cells that share its place in the matrix, where versions are folded.
function drawDetail(dialog, cell, siblings) {
  const [id, variant, method] = cell.key;
  const scenario = data().scenarios.get(id) ?? { listings: [], references: [] };
  const { stdout, stderr } = cell;
  const close = html("button", { type: "button", autofocus: "" }, "Close");
  close.addEventListener("click", () => dialog.close());
  const agree = siblings.every((other) =>
    other.outcome === cell.outcome && other.findings?.[0].signature === cell.findings?.[0].signature);
  const note = (kind, label, text) => text && html("p", {}, html("span", { class: `tag ${kind}` }, label), " ", text);
  dialog.replaceChildren(
    html("header", {},
      html("div", {}, html("h2", { id: "detail-title" }, scenario.title || id),
        html("p", { class: "quiet" }, html("code", {}, `${id}/${variant}`), ` under ${method} on ${cell.where}`)),
      close),
    html("div", { class: "content" },
      siblings.length > 1 && html("nav", { "aria-label": "Environments" }, html("p", {}, agree ? "The same on: " : "Run on: ",
        siblings.map((other) =>
          html("a", { href: other.link, ...(other === cell && { "aria-current": "true" }) },
            other.key[3], !agree && ` (${other.outcome})`)))),
      html("p", {}, html("span", { class: `chip ${cell.outcome}` }, html("b", {}, cell.outcome)), " ",
        cell.run || data().meanings[cell.outcome]),
      cell.packages && html("p", { class: "quiet" }, `With ${cell.packages}.`),
      note("bad", "surprise", cell.surprise),
      note("unsure", "baseline", cell.change),
      note("unsure", "Wine", cell.wine && "Windows CPython under Wine on Linux, not real Windows."),
      [cell.reason, ...(cell.faults ?? []), ...(cell.notes ?? []), ...(cell.pins ?? [])].map((text) => text && html("p", {}, html("code", {}, text))),
      scenario.summary && html("p", { class: "quiet" }, scenario.summary),
      cell.handOff && diagram(cell.handOff),
      (cell.findings ?? []).map((finding) => findingCard(finding)),
      (cell.hazards ?? []).map((hazard) => findingCard(hazard, "Hazard")),
      cell.stacks && [html("h3", {}, cell.outcome === "hang" ? "Where each thread waits" : "Where it crashed"),
        cell.stacks.map(([label, text]) => folded(label, text, /(main|crashed)$/.test(label)))],
      cell.reasons && folded("Why this outcome", cell.reasons.join("\n")),
      (stdout || stderr) && [html("h3", {}, "Output"), folded("Standard output", stdout), folded("Standard error", stderr)],
      programs(scenario.listings),
      cell.rerun && [html("h3", {}, "Run this cell again"), block(cell.rerun)],
      references(scenario.references)));
  return close;
}

// Below a library that is shown alone: each scenario's fix and programs.
function drawLibraryNotes(notes, ids) {
  notes.querySelector(".uses").replaceChildren(...[...ids].map((id) => {
    const scenario = data().scenarios.get(id);
    const advice = data().cells.filter((cell) => cell.key[0] === id).flatMap((cell) => cell.findings?.[0].advice ?? []);
    const fix = advice.find(([label]) => label === "fix");
    return html("section", {}, html("h2", {}, scenario.title || id), scenario.summary && html("p", {}, scenario.summary),
      fix && html("p", {}, html("b", {}, "Fix: "), data().shared[fix[1]]),
      programs(scenario.listings), references(scenario.references));
  }));
}

function drawBadgeMarkdown(notes, fragment) {
  const snippet = notes.querySelector("[data-badge]");
  if (!snippet) return;
  const page = location.protocol.startsWith("http") ? location.href.split("#")[0] : null;
  const address = (path) => (page ? new URL(path, page).href : path).replace(/[()]/g, (mark) => (mark === "(" ? "%28" : "%29"));
  const link = `${page ? "" : "index.html"}${fragment}`;
  snippet.textContent = `[![start methods](${address(snippet.dataset.badge)})](${address(link)})`;
}
