"use strict";
// Draws one cell in the dialog. Text only ever goes in as text nodes.

let parsed;
function data() {
  if (!parsed) {
    parsed = JSON.parse(document.getElementById("data").textContent);
    for (const name of ["scenarios", "signatures"]) {
      parsed[name] = new Map(parsed[name].map((item) => [item.id, item]));
    }
  }
  return parsed;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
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
  const advice = signature && kind === "Cause"
    ? [["why", signature.why], ["on Linux", signature.hidden], ["fix", signature.fix]] : [];
  const repeats = finding.count > 1 ? `, ${finding.count} times` : "";
  return html("article", { class: `finding ${kind.toLowerCase()}` },
    html("h3", {}, `${kind}: ${signature?.title ?? finding.signature} `,
      html("code", {}, finding.signature + repeats)),
    html("dl", {},
      finding.facts.map(([label, text]) => [html("dt", {}, label), html("dd", label ? {} : { class: "source" }, html("code", {}, text))]),
      finding.differences.flatMap(sideBySide),
      advice.map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)])));
}

// The steps of a hand-off, each as [stage, lane, label], and the index of the one that broke.
function handOff(cell, finding, stage) {
  const forked = cell.key[2] === "fork";
  const start = ["start-up", 1, forked ? "copy the parent" : finding.inStart && stage === "pickle" ? "start" : "import __main__"];
  const pickle = ["pickle", 0, "pickle the work"];
  const rest = [["unpickle", 1, "unpickle it"], ["run", 1, "run it"], ["result", 0, "get the result"]];
  // Windows starts the child before the parent pickles; elsewhere start() pickles first.
  const picklesFirst = finding.inStart && !cell.windows;
  let steps = picklesFirst ? [pickle, start, ...rest] : [start, pickle, ...rest];
  if (stage === "run") steps = [start, ...rest.slice(1)];
  if (finding.process === "child" && stage === "pickle") stage = "result";
  if (finding.process === "parent" && stage === "unpickle") stage = "result";
  if (finding.process === "parent" && ["run", "start-up"].includes(stage)) return [[["", 0, "its own code"]], 0];
  return [steps, steps.findIndex(([name]) => name === stage)];
}

function diagram(cell) {
  const finding = cell.findings?.[0];
  const signature = finding && data().signatures.get(finding.signature);
  if (!signature) return null;
  const [steps, broken] = handOff(cell, finding, signature.stage);
  const place = (index) => [56 + index * 152, 8 + steps[index][1] * 48];
  const shapes = steps.map(([, , label], index) => {
    const [x, y] = place(index);
    const [fromX, fromY] = index ? place(index - 1) : [];
    return svg("g", { class: index === broken ? "broke" : index > broken ? "unreached" : "done" },
      index && svg("path", { d: `M${fromX + 130} ${fromY + 15}h9V${y + 15}H${x}m-5 -4l5 4l-5 4` }),
      svg("rect", { x, y, width: 130, height: 30, rx: 6 }),
      svg("text", { x: x + 65, y: y + 19 }, (index === broken ? "✕ " : "") + label));
  });
  const [, lane, label] = steps[broken];
  const description = `It breaks in the ${lane ? "child" : "parent"}, at the step: ${label}`;
  return html("div", { class: "diagram" }, svg("svg", { viewBox: "0 0 800 94", role: "img", "aria-label": description },
    svg("text", { class: "lane", x: 0, y: 27 }, "Parent"), svg("text", { class: "lane", x: 0, y: 75 }, "Child"), shapes));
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

function reference(address) {
  return html("li", {}, /^https?:\/\//i.test(address) ? html("a", { href: address, rel: "noreferrer" }, address) : address);
}

// `siblings` are the cells that share its place in the matrix, where versions are folded.
function drawDetail(dialog, cell, siblings) {
  const [id, variant, method] = cell.key;
  const scenario = data().scenarios.get(id) ?? { listings: [], references: [] };
  const [stdout, stderr] = [data().texts[cell.stdout], data().texts[cell.stderr]];
  const close = html("button", { type: "button", autofocus: "" }, "Close");
  close.addEventListener("click", () => dialog.close());
  const note = (kind, label, text) => text && html("p", {}, html("span", { class: `tag ${kind}` }, label), " ", text);
  dialog.replaceChildren(
    html("header", {},
      html("div", {}, html("h2", { id: "detail-title" }, scenario.title || id),
        html("p", { class: "quiet" }, html("code", {}, `${id}/${variant}`), ` under ${method} on ${cell.where}`)),
      close),
    html("div", { class: "content" },
      siblings.length > 1 && html("nav", { "aria-label": "Environments that agree" }, html("p", {}, "The same on: ",
        siblings.map((other) =>
          html("a", { href: other.link, ...(other === cell && { "aria-current": "true" }) }, other.key[3])))),
      html("p", {}, html("span", { class: `chip ${cell.outcome}` }, html("b", {}, cell.outcome)), " ",
        cell.run || data().meanings[cell.outcome]),
      note("bad", "surprise", cell.surprise),
      note("unsure", "baseline", cell.change),
      note("unsure", "Wine", cell.wine && "Windows CPython under Wine on Linux, not real Windows."),
      [cell.reason, ...(cell.faults ?? []), ...(cell.notes ?? []), ...(cell.pins ?? [])].map((text) => text && html("p", {}, html("code", {}, text))),
      scenario.summary && html("p", { class: "quiet" }, scenario.summary),
      diagram(cell),
      (cell.findings ?? []).map((finding) => findingCard(finding)),
      (cell.hazards ?? []).map((hazard) => findingCard(hazard, "Hazard")),
      cell.stacks && [html("h3", {}, cell.outcome === "hang" ? "Where each thread waits" : "Where it crashed"),
        cell.stacks.map(([label, text]) => folded(label, text, /(main|crashed)$/.test(label)))],
      (stdout || stderr) && [html("h3", {}, "Output"), folded("Standard output", stdout), folded("Standard error", stderr)],
      programs(scenario.listings),
      cell.rerun && [html("h3", {}, "Run this cell again"), block(cell.rerun)],
      scenario.references.length && [html("h3", {}, "References"),
        html("ul", { class: "notes" }, scenario.references.map(reference))]));
  return close;
}
