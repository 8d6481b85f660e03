// The panel "Why this name?". `source.why` gives what why.py describes, each vote as [[gene, phrase], score].
const panel = byId("why");
const whereIs = (post) => `${post.author ? `${post.author}, ` : ""}post ${post.id}`;

// Marks each name in its post with a number, and describes it for a list. "Nothing named" has the key n.
function markNames(article, mention, names) {
  let count = 0;
  return names.map(([id, text, chance]) => {
    const name = article.view.mentions[id], key = id ? `${++count}` : "n";
    mentionIn(article, id)?.setAttribute("data-option", key);
    const none = mention.noun ? "Nothing else: it is its own name" : "Nothing named";
    return { id, key, text: id ? text : none, place: name && whereIs(article.view.posts[name.post]), chance: mention.answered ? "" : percent(chance) };
  });
}

const nameButton = ({ key, text, place, chance }, properties) => element("button", { value: key, ...properties },
  element("kbd", {}, key), element("bdi", {}, text), element("span", { className: "number" }, chance), place && soft(place, "small"));

function drawLink([text, chance, votes], n) {
  const row = ([[gene, phrase], score]) => element("tr", {},
    element("td", {}, phrase, " ", element("span", { className: "gene soft" }, gene)),
    element("td", { className: score < 0 ? "number against" : "number" }, score.toFixed(3)));
  const total = votes.reduce((sum, [, score]) => sum + score, 0);
  return element("details", { open: !n },
    element("summary", {}, text ?? "no antecedent", element("span", { className: "number" }, chance === null ? "" : percent(chance))),
    element("table", {}, element("tbody", {}, ...votes.toSorted((a, b) => Math.abs(b[1]) - Math.abs(a[1])).map(row)),
      element("tfoot", {}, row([["", "score"], total]))));
}

function clearMarks() {
  for (const marked of document.querySelectorAll(".selected, .kin, [data-option]")) {
    marked.classList.remove("selected", "kin");
    delete marked.dataset.option;
  }
  panel.hidden = true;
}

function closeWhy() {
  document.querySelector(".selected")?.focus();
  clearMarks();
}

async function showWhy(target) {
  const article = target.closest("article"), { view } = article, id = target.dataset.mention, mention = view.mentions[id];
  clearMarks();
  target.classList.add("selected");
  const { names = [], note, reasons = [], links } = await source.why(view, id);
  if (!target.matches(".selected")) return;
  for (const kin of article.querySelectorAll(`.mention[data-chain="${mention.chain}"]`)) kin.classList.add("kin");
  const rows = markNames(article, mention, names).map((name, n) => nameButton(name,
    { className: n ? "" : "default", onclick: () => mentionIn(article, name.id)?.scrollIntoView({ block: "center" }) }));
  panel.replaceChildren(element("div", {},
    element("button", { id: "close", ariaLabel: "Close", onclick: closeWhy }, "×"),
    element("h2", { tabIndex: -1 }, mention.text),
    element("div", { className: "names" }, ...(mention.answered ? rows.slice(0, 1) : rows)),
    !rows.length && element("p", {}, mention.chain ? `It is in chain ${mention.chain}: ${view.chains[mention.chain - 1][0]}` : "It is in no chain."),
    note && element("p", { className: "note" }, note),
    element("ul", {}, ...reasons.map((reason) => element("li", {}, reason))),
    rows.length && source.actions?.(article, id),
    links && element("details", { id: "links" }, element("summary", {}, "The model's links and votes"), ...links.map(drawLink))));
  panel.hidden = false;
  panel.scrollTop = 0;
  target.scrollIntoView({ block: "nearest" });
}

byId("threads").addEventListener("click", ({ target }) => {
  const article = target.closest("article"), chip = target.closest(".chains button");
  if (target.name === "post") return postIn(article, Number(target.value)).focus();
  const first = chip && Object.entries(article.view.mentions).find(([, { chain }]) => chain == chip.value)[0];
  const mention = chip ? mentionIn(article, first) : target.closest(".mention");
  if (!mention || document.querySelector(".asking")) return;
  mention.focus();
  showWhy(mention);
});

document.addEventListener("keydown", (event) => {
  if (document.querySelector(".asking")) return;
  if (event.key === "Escape") closeWhy();
  if ((event.key === "Enter" || event.key === " ") && event.target.matches(".mention")) {
    event.preventDefault();
    if (event.target.matches(".selected")) panel.querySelector("h2").focus();
    else showWhy(event.target);
  }
});
