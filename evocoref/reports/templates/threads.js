// Users' text reaches the panel only as text nodes, never as markup.
const panel = document.getElementById("votes");
const { genes, votes, topVotes } = JSON.parse(document.getElementById("ballot").textContent);
const prompt = [...panel.childNodes];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const signed = (score) => (score < 0 ? "" : "+") + score.toFixed(3);

// Records are arrays, and votes are cited by number, so that a long thread makes a light page.
const readOption = ([text, mention, score, cited, percent]) => ({
  text, mention, score, percent,
  votes: cited.map((n) => votes[n]).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1])),
});

// A gene is shown as its phrase, with its stored name in a lighter type.
function geneName([gene, phrase]) {
  const parts = gene.split(/(?<=[,[])/).flatMap((part) => [element("wbr"), part]);
  const name = element("span", { className: phrase ? "detail" : "" }, ...parts);
  return element("span", {}, element("span", { className: "phrase" }, phrase), name);
}

function voteTable(option, all) {
  const cut = all || option.votes.length <= topVotes + 1 ? option.votes.length : topVotes;
  const rest = option.votes.slice(cut);
  const rows = option.votes.slice(0, cut).map(([gene, score]) => [geneName(genes[gene]), score]);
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

function clear() {
  for (const marked of document.querySelectorAll(".selected, .antecedent, .kin")) {
    marked.classList.remove("selected", "antecedent", "kin");
  }
  panel.replaceChildren(...prompt);
}

function select(target) {
  const article = target.closest("article");
  article.mentions ??= JSON.parse(article.querySelector("script").textContent);
  const [text, kind, note, sure, ...options] = article.mentions[target.dataset.mention];
  const [chosen, ...others] = options.map(readOption);
  const label = article.querySelector(`.chains [value="${target.dataset.chain}"] bdi`)?.textContent;
  clear();
  target.classList.add("selected");
  for (const kin of article.querySelectorAll(`.mention[data-chain="${target.dataset.chain}"]`)) {
    kin.classList.add("kin");
  }
  article.querySelector(`[data-mention="${chosen?.mention}"]`)?.classList.add("antecedent");
  const chain = label === undefined ? "in no chain" : `chain ${target.dataset.chain}: ${label}`;
  panel.replaceChildren(
    element("h2", {}, text),
    element("p", { className: "soft" }, [kind, chain].filter(Boolean).join(" · ")));
  if (sure) panel.append(element("p", { className: "sure" }, sure));
  if (chosen) panel.append(element("h3", {}, "Chosen"), optionBlock(chosen, true));
  if (note) panel.append(element("p", { className: "soft" }, note));
  if (others.length) panel.append(element("h3", {}, "Runners-up"), ...others.map((o) => optionBlock(o, false)));
}

document.addEventListener("click", ({ target }) => {
  const legend = target.closest(".chains button");
  const mention = legend
    ? legend.closest("article").querySelector(`.mention[data-chain="${legend.value}"]`)
    : target.closest(".mention");
  if (!mention) return;
  select(mention);
  mention.focus();
  mention.scrollIntoView({ block: "nearest" });
});

document.addEventListener("keydown", (event) => {
  const selected = document.querySelector(".selected");
  if (event.key === "Escape") {
    clear();
    selected?.focus();
  } else if ((event.key === "Enter" || event.key === " ") && event.target.matches(".mention")) {
    event.preventDefault();
    if (event.target === selected) panel.querySelector("summary")?.focus();
    else select(event.target);
  }
});

document.getElementById("show-resolved").addEventListener("change", ({ target }) => {
  document.body.classList.toggle("hide-resolved", !target.checked);
});
