// The panel of votes. `source.why` gives a note and the options, each vote as [[gene, phrase], score].
const panel = byId("votes");
const signed = (score) => (score < 0 ? "" : "+") + score.toFixed(3);
const readOption = ([text, mention, score, votes, percent]) => ({
  text, mention, score, percent, votes: [...votes].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])),
});

// A gene is shown as its phrase, with its stored name in a lighter type.
function geneName([gene, phrase]) {
  const parts = gene.split(/(?<=[,[])/).flatMap((part) => [element("wbr"), part]);
  const name = element("span", { className: phrase ? "detail" : "" }, ...parts);
  return element("span", {}, element("span", { className: "phrase" }, phrase), name);
}

function voteTable(option, all) {
  const cut = all || option.votes.length <= source.topVotes + 1 ? option.votes.length : source.topVotes;
  const rest = option.votes.slice(cut);
  const rows = option.votes.slice(0, cut).map(([gene, score]) => [geneName(gene), score]);
  if (rest.length) {
    const more = element("button", { onclick: unfold }, `${rest.length} other votes`);
    rows.push([more, rest.reduce((sum, [, score]) => sum + score, 0)]);
  }
  const largest = Math.max(...rows.map(([, score]) => Math.abs(score))) || 1;
  const row = (name, bar, score) => element("tr", {},
    element("td", { className: "gene" }, name),
    element("td", { className: "bar" }, bar),
    element("td", { className: "number" }, score));
  const bar = (score) =>
    element("div", { className: score < 0 ? "against" : "", style: `width:${100 * Math.abs(score) / largest}%` });
  const table = element("table", {},
    element("tbody", {}, ...rows.map(([name, score]) => row(name, bar(score), signed(score)))),
    element("tfoot", {}, row("score", "", option.score.toFixed(3))));

  function unfold() {
    const summary = table.previousElementSibling;
    table.replaceWith(voteTable(option, true));
    summary.focus();
  }
  return table;
}

function optionBlock(option, open) {
  const score = element("span", { className: "number" },
    option.percent === null ? option.score.toFixed(3) : `${option.percent}%`);
  return element("details", { open },
    element("summary", {}, option.text ?? element("em", {}, "no antecedent"), score), voteTable(option, false));
}

function clearVotes() {
  for (const marked of document.querySelectorAll(".selected, .antecedent, .kin")) {
    marked.classList.remove("selected", "antecedent", "kin");
  }
  panel.replaceChildren();
  panel.hidden = true;
}

function closeVotes() {
  const selected = document.querySelector(".selected");
  clearVotes();
  selected?.focus();
}

async function showVotes(target) {
  const article = target.closest("article"), { view } = article;
  const mention = view.mentions[target.dataset.mention];
  clearVotes();
  target.classList.add("selected");
  for (const kin of article.querySelectorAll(`.mention[data-chain="${mention.chain}"]`)) kin.classList.add("kin");
  const chain = mention.chain ? `chain ${mention.chain}: ${view.chains[mention.chain - 1][0]}` : "in no chain";
  const waiting = soft("Counting the votes…", "p");
  panel.append(...[
    element("button", { id: "close", ariaLabel: "Close the votes", onclick: closeVotes }, "×"),
    element("h2", {}, mention.text),
    soft([mention.kind, chain].filter(Boolean).join(" · "), "p"),
    mention.sure && element("p", { className: "sure" }, mention.sure),
    source.action?.(view, mention),
    waiting,
  ].filter(Boolean));
  panel.hidden = false;
  panel.scrollTop = 0;
  target.scrollIntoView({ block: "nearest" });
  const [note, ...options] = await source.why(view, mention);
  if (!waiting.isConnected) return;
  const [chosen, ...others] = options.map(readOption);
  waiting.remove();
  article.querySelector(`[data-mention="${chosen?.mention}"]`)?.classList.add("antecedent");
  if (chosen) panel.append(element("h3", {}, "Chosen"), optionBlock(chosen, true));
  if (note) panel.append(soft(note, "p"));
  if (others.length) panel.append(element("h3", {}, "Runners-up"), ...others.map((o) => optionBlock(o, false)));
}

byId("threads").addEventListener("click", ({ target }) => {
  const article = target.closest("article"), chip = target.closest(".chains button");
  if (target.name === "post") return postIn(article, Number(target.value)).focus();
  const first = chip && article.view.mentions.findIndex(({ chain }) => chain == chip.value);
  const mention = chip ? mentionIn(article, first) : target.closest(".mention");
  if (!mention) return;
  mention.focus();
  showVotes(mention);
});

byId("browse").addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    closeVotes();
  } else if ((event.key === "Enter" || event.key === " ") && event.target.matches(".mention")) {
    event.preventDefault();
    if (event.target.matches(".selected")) panel.querySelector("summary")?.focus();
    else showVotes(event.target);
  }
});
