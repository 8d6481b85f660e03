// The report of "Retrain", which retraining.py describes.
function table(head, rows) {
  const row = (tag) => (cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, element("thead", {}, row("th")(head)), element("tbody", {}, ...rows.map(row("td"))));
}

function drawScores({ scores, learnedBefore, changes, changed }) {
  if (!scores.length) return [element("p", {}, "All the answers are in one thread, so none could be held out for a score.")];
  const figures = ({ precision, recall, f1 }) => [precision, recall, f1].map((figure) => figure.toFixed(1));
  const name = (text, right) => `${right ? "✓" : "✗"} ${text || "nothing named"}`;
  const change = ([, post, anaphor, before, after, wasRight, isRight]) => [`“${anaphor}”, post ${post}`, name(before, wasRight), name(after, isRight)];
  const caveat = learnedBefore ? "This review's model had learned answers from this file already, which flatters both rows."
    : "The queue asks about the hardest pronouns, so both rows are lower than on the whole export.";
  return [
    element("h3", {}, "Held-out score"),
    table(["Names", "Precision", "Recall", "F1"], scores.map((own, n) => [n ? "After" : "Before", ...figures(own)])),
    soft(`Each thread is scored by a fit that left it out. ${caveat}`, "p"),
    element("h3", {}, `${counted(changed, "held-out name")} changed`),
    changed && table(["Word", "Before", "After"], changes.map(change)),
  ];
}

function drawReport(report) {
  const use = element("button", {}, "Use this model");
  use.onclick = async () => {
    use.disabled = true;
    await call("use", { folder: report.folder }, "POST");
    location.hash = "browse";
    history.scrollRestoration = "manual"; // the report's place means nothing among the threads
    location.reload();
  };
  return element("div", {},
    element("h2", {}, `${report.lang}: ${counted(report.answers, "answer")} in ${counted(report.threads, "thread")}`),
    ...drawScores(report),
    element("h3", {}, "The weights that moved most"),
    table(["Vote", "Change"], report.genes.map(([phrase, move]) => [phrase, signed(move)])),
    element("p", {}, "The saved model is fitted to all the answers. Give it to any command as ", element("code", {}, `--model ${report.folder}`), "."),
    use, " ", soft("The export is then resolved again."));
}

byId("retrain").onclick = async ({ target }) => {
  if (target.ariaBusy) return;
  const began = Date.now();
  target.ariaBusy = true;
  byId("training-state").textContent = "Training…";
  try {
    byId("reports").replaceChildren(...(await call("retrain", {}, "POST")).map(drawReport));
    byId("training-state").textContent = `Done in ${Math.ceil((Date.now() - began) / 1000)} s.`;
  } catch (error) {
    byId("training-state").textContent = `Not trained: ${error.message}`;
  }
  target.ariaBusy = null;
};
