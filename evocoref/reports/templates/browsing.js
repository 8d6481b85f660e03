// The entity list, the filters, and the threads that pass them, drawn a part at a time.
// `source.threads(filter)` yields each view that may match, with its names' keys for the chosen entity.
const POSTS_AT_ONCE = 60, ENTITIES_AT_ONCE = 100, CONTEXT_LEVELS = 2;
let chosenEntity = null, drawing = null;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ß", "ss")
  .match(/[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[\p{L}\p{N}]+/gu)?.join(" ") ?? "";

// Whether some words begin with a query, or run it together as a hashtag does.
const holds = (words, query) => [query, query.replaceAll(" ", "")].some((own) => ` ${words}`.includes(` ${own}`));

function currentFilter() {
  const [low, high] = byId("confidence").value.split(" ").map(Number);
  const filter = { words: folded(byId("words").value), entity: chosenEntity, low, high };
  return { ...filter, byThing: Boolean(filter.words || filter.entity), bySureness: low > 0 || high <= 1 };
}

// Why a post passes a filter, or nothing if it does not.
function reasonFor(post, { words, entity, low, high, byThing, bySureness }, keys) {
  const fits = (confidence) => low <= confidence && confidence < high;
  if (source.query && !(post.hit && (byThing || fits(post.hit[1])))) return "";
  if (!byThing) {
    if (source.query) return post.hit[0];
    const found = bySureness ? (post.confidences ?? []).filter(fits) : [];
    return found.length ? `Confidence ${found.map(percent).join(", ")}` : "";
  }
  const written = holds(post.words ?? "", words);
  if (!entity && written) return fits(1) ? "Holds these words" : "";
  const wanted = ([key]) => (entity ? keys.includes(key) : holds(key.slice(key.indexOf(" ") + 1), words));
  const references = entity && !written ? [] : (post.references ?? []).filter(wanted);
  const sure = Math.max(...references.map(([, , confidence]) => confidence));
  if (!fits(sure)) return "";
  const thing = entity?.name ?? "it";
  return references.some(([, how]) => how === "written") ? `Names ${thing}` : `Refers to ${thing} (${percent(sure)})`;
}

// Draws one post at each step.
async function* drawResults(filter, tally) {
  const filtered = filter.byThing || filter.bySureness || source.query;
  for await (const [view, keys] of source.threads(filter)) {
    const reasons = view.posts.map((post) => (filtered ? reasonFor(post, filter, keys) : ""));
    const hits = [...reasons.keys()].filter((place) => reasons[place]);
    if (filtered && !hits.length) continue;
    const places = filtered ? withContext(view, hits, CONTEXT_LEVELS) : [...reasons.keys()];
    const article = drawThread(view), list = article.querySelector(".thread");
    if (tally.stopped) return;
    byId("threads").append(article);
    for (const place of places) {
      // A click may have drawn this post, or a later one, already.
      if (list.lastChild?.dataset.place >= place) postIn(article, place).replaceWith(drawPost(view, place, reasons[place]));
      else list.append(drawPost(view, place, reasons[place]));
      tally.posts += !filtered || Boolean(reasons[place]);
      yield;
    }
    if (places.length < view.posts.length) article.append(restOf(article, view.posts.length - places.length));
  }
}

function restOf(article, count) {
  const button = element("button", { className: "link soft" }, `Show the thread's ${counted(count, "other post")}`);
  button.onclick = () => {
    const list = article.querySelector(".thread"), drawn = new Map([...list.children].map((own) => [own.dataset.place, own]));
    article.view.posts.forEach((_, place) => list.append(drawn.get(`${place}`) ?? drawPost(article.view, place)));
    button.remove();
    article.querySelector("h2").focus({ preventScroll: true });
  };
  return button;
}

async function showMore() {
  const own = drawing;
  let done = false;
  for (let count = 0; count < POSTS_AT_ONCE && !done && !own.stopped; count++) ({ done } = await own.steps.next());
  if (own.stopped) return;
  byId("more").hidden = done;
  const entity = chosenEntity && element("button", { className: "link", onclick: () => choose(null) }, `${chosenEntity.name} ×`);
  byId("found").replaceChildren(`${counted(own.posts, "post")}${done ? "" : " so far"}. `, entity || "");
}

function showResults() {
  if (drawing) drawing.stopped = true;
  drawing = { posts: 0 };
  drawing.steps = drawResults(currentFilter(), drawing);
  clearVotes();
  byId("threads").replaceChildren();
  return showMore();
}

function choose(entity) {
  chosenEntity = entity;
  // The list's counts leave out what is less sure than this.
  if (byId("confidence").value === (entity ? "0 2" : "0.5 2")) byId("confidence").value = entity ? "0.5 2" : "0 2";
  byId("words").value = "";
  if (!wide.matches) byId("entities").firstElementChild.open = false;
  for (const button of byId("entities").querySelectorAll("button[value]")) button.ariaPressed = button.value === entity?.key;
  scrollTo(0, 0);
  showResults().then(() => entity && byId("threads").querySelector("h2")?.focus({ preventScroll: true }));
}

async function showEntities(count = ENTITIES_AT_ONCE) {
  const words = chosenEntity ? "" : folded(byId("words").value);
  const found = await source.entities(words, count + 1);
  const row = (entity) => element("li", {},
    element("button", { value: entity.key, ariaPressed: entity.key === chosenEntity?.key, onclick: () => choose(entity) },
      element("bdi", {}, entity.name), element("span", { className: "number soft" }, `${entity.named} + ${entity.referred}`),
      entity.aliases.length && soft(entity.aliases.slice(0, 4).join(", "), "small")));
  const more = element("li", {}, element("button", { className: "link", onclick: () => showEntities(2 * count) }, "Show more"));
  byId("entities").querySelector("ol").replaceChildren(...found.slice(0, count).map(row), found.length > count ? more : "");
}

async function moveByThread(step) {
  const current = document.activeElement.closest("#threads article");
  const sibling = () => (step > 0 ? current?.nextElementSibling : current?.previousElementSibling);
  while (current && step > 0 && !sibling() && !byId("more").hidden) await showMore();
  const heading = (current ? sibling() ?? current : byId("threads").firstElementChild)?.querySelector("h2");
  heading?.focus({ preventScroll: true });
  heading?.scrollIntoView();
}

const wide = matchMedia("(min-width: 56rem)");
let typingPause;
byId("entities").firstElementChild.open = wide.matches;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("confidence").onchange = showResults;
byId("more").onclick = showMore;
byId("show-resolved").onchange = ({ target }) => document.body.classList.toggle("hide-resolved", !target.checked);
byId("words").oninput = () => {
  clearTimeout(typingPause);
  typingPause = setTimeout(() => [showResults(), showEntities()], 150);
};
new IntersectionObserver(([more]) => more.isIntersecting && showMore(), { rootMargin: "600px" }).observe(byId("more"));

document.addEventListener("keydown", (event) => {
  if (isTyping(event) || byId("browse").hidden) return;
  const action = { j: () => moveByThread(1), k: () => moveByThread(-1), "/": () => byId("words").focus() }[event.key];
  if (action) event.preventDefault();
  action?.();
});

function showAbout({ source, model, posts, threads, skipped }) {
  const parts = [source, model && `model ${model}`, `${counted(posts, "post")} in ${counted(threads, "thread")}`,
    skipped && `${counted(skipped, "fault")} in the input skipped`];
  byId("about").textContent = parts.filter(Boolean).join(" · ");
}

function showFault(message) {
  byId("fault").textContent = message;
  byId("fault").hidden = !message;
}
