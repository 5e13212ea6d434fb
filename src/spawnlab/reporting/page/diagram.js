// Draws where a hand-off broke.

// The steps of a hand-off, each as [stage, lane, label], and the index of the one that broke.
function handOffSteps({ stage, process, inStart, forked, windows }) {
  const start = ["start-up", 1, forked ? "copy the parent" : inStart && stage === "pickle" ? "start" : "import __main__"];
  const pickle = ["pickle", 0, "pickle the work"];
  const rest = [["unpickle", 1, "unpickle it"], ["run", 1, "run it"], ["result", 0, "get the result"]];
  // Windows starts the child before the parent pickles; elsewhere start() pickles first.
  const picklesFirst = inStart && !windows;
  let steps = picklesFirst ? [pickle, start, ...rest] : [start, pickle, ...rest];
  if (stage === "run") steps = [start, ...rest.slice(1)];
  if (process === "child" && stage === "pickle") stage = "result";
  if (process === "parent" && stage === "unpickle") stage = "result";
  if (process === "parent" && ["run", "start-up"].includes(stage)) return [[], -1];
  return [steps, steps.findIndex(([name]) => name === stage)];
}

function diagram(handOff) {
  const [steps, broken] = handOffSteps(handOff);
  if (broken < 0) return ""; // the error was seen in the parent's own code, and at no step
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
