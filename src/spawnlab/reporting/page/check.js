// Adds each cause's diagram, and opens the run that the address names.

const handOffs = JSON.parse(document.getElementById("data").textContent);
document.querySelectorAll("#causes ~ .finding > dl:first-of-type").forEach((facts, number) => {
  if (handOffs[number]) facts.before(diagram(handOffs[number]));
});

function openRun() {
  // A link may also be a matrix's, which names a scenario and a variant first.
  const run = document.getElementById(location.hash.slice(1).replace(/^cell=[^/]*\/[^/]*\//, "run="));
  if (!run?.matches("details")) return;
  run.open = true;
  run.scrollIntoView();
}
window.addEventListener("hashchange", openRun);
openRun();
