// The entity list, the filters, and the threads that pass them, drawn a part at a time.
// The filters live in the address, so that Back and a reload keep them. page_hits.py describes a hit.
const POSTS_AT_ONCE = 60, ENTITIES_AT_ONCE = 100, CONTEXT_LEVELS = 2, NAMED = 0.5;
const wide = matchMedia("(min-width: 56rem)");
let results = {};  // `hits` by thread and then by post, or none without a filter; and the `steps` that draw them

const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function go(changes, how = "pushState") {
  history[how](null, "", `#${new URLSearchParams(Object.entries({ ...address(), ...changes }).filter(([, value]) => value))}`);
  return showPage();
}

// The posts with an unnamed "he" or "she" in the threads of a person's hits.
async function unnamedBeside(hits, { words, entity, name }) {
  const [person] = (await source.entities(name ?? words ?? source.query, 20)).filter(({ key }) => !entity || key === entity);
  if (person?.kind !== "person") return [];
  const threads = new Set(hits.map(([thread]) => thread)), posts = new Set(hits.map(([thread, post]) => `${thread} ${post}`));
  return (await source.pronouns())
    .filter(([thread, post, , sex, sure]) => sex && sex === (person.sex || sex) && sure < NAMED && threads.has(thread) && !posts.has(`${thread} ${post}`))
    .map(([thread, post, word]) => [thread, post, `"${word}" has no likely name. Is it ${person.name}?`, 0]);
}

function byPost(hits) {
  const threads = new Map();
  for (const hit of hits.toSorted((a, b) => a[0] - b[0] || a[3] - b[3])) threads.set(hit[0], (threads.get(hit[0]) ?? new Map()).set(hit[1], hit));
  return threads;
}

const allIn = (hits) => [...hits.values()].flatMap((posts) => [...posts.values()]);

// Finds the hits of the present filters, and says how many there are.
async function countHits(listing) {
  const filter = address(), [low, high] = (filter.confidence ?? "0 2").split(" ").map(Number);
  let found = filter.words || filter.entity || source.query ? await source.find(filter) : null;
  const unnamed = allIn(byPost(found?.length ? await unnamedBeside(found, filter) : []));
  if (filter.unnamed) found = unnamed;
  if (filter.confidence) {
    found ??= (await source.pronouns()).filter((row) => row[4]).map(([thread, post, word, , sure]) => [thread, post, `"${word}": ${percent(sure)} sure of its name`, sure]);
  }
  listing.hits = found && byPost(found.filter(([, , , sure]) => low <= sure && sure < high));
  if (listing !== results) return;
  const all = listing.hits ? allIn(listing.hits) : [], guesses = all.filter(([, , , sure]) => sure < SURE).length;
  const offer = unnamed.length && !filter.unnamed && element("button", { className: "link", onclick: () => go({ unnamed: 1, confidence: "" }) },
    `Check ${counted(unnamed.length, "post")} with an unnamed “he” or “she” in these threads`);
  const split = all.length ? `: ${(all.length - guesses).toLocaleString("en")} sure, ${guesses.toLocaleString("en")} guessed` : "";
  byId("found").replaceChildren(listing.hits ? `${counted(all.length, "post")} in ${counted(listing.hits.size, "thread")}${split}. ` : "", offer || "");
}

// Draws one post at each step.
async function* drawResults(listing) {
  for (const number of listing.hits ? [...listing.hits.keys()] : await source.threads()) {
    const view = await source.view(number), hits = listing.hits?.get(number);
    if (listing !== results) return;
    const article = byId("threads").appendChild(drawThread(view, hits)), places = [...view.posts.keys()];
    for (const place of listing.hits ? withContext(view, places.filter((n) => hits?.has(view.posts[n].index)), CONTEXT_LEVELS) : places) {
      yield postIn(article, place);
    }
  }
}

async function showMore(listing = results) {
  let done = !listing.steps;
  for (let count = 0; count < POSTS_AT_ONCE && !done; count++) ({ done } = await listing.steps.next());
  if (listing === results) byId("more").hidden = done;
}

async function showResults() {
  const listing = results = {}, { words = "", name, unnamed, confidence = "" } = address();
  const chip = (text, changes) => element("button", { ariaLabel: `Remove the filter: ${text}`, onclick: () => go(changes) }, element("bdi", {}, text), " ×");
  if (byId("words").value.trim() !== words) byId("words").value = words;
  byId("confidence").value = confidence;
  byId("chosen").replaceChildren(name ? chip(name, { entity: "", name: "", unnamed: "" }) : "", unnamed ? chip("Unnamed “he” or “she”", { unnamed: "" }) : "");
  clearMarks();
  byId("threads").replaceChildren();
  byId("more").hidden = true;
  byId("found").textContent = "Searching…";
  try {
    await countHits(listing);
  } catch (error) {
    if (listing === results) byId("found").textContent = `Not searched: ${error.message}`;
    return;
  }
  listing.steps = drawResults(listing);
  await showMore(listing);
}

async function choose({ key, name }) {
  if (!wide.matches) byId("entities").firstElementChild.open = false;
  scrollTo(0, 0);
  await go({ entity: key, name, words: "", unnamed: "" });
  byId("threads").querySelector("h2")?.focus({ preventScroll: true });
}

async function showEntities(count = ENTITIES_AT_ONCE) {
  const { words = "", entity: chosen } = address(), found = await source.entities(words, count + 1);
  if (words !== (address().words ?? "")) return;
  const row = (entity) => element("li", {},
    element("button", { value: entity.key, ariaPressed: entity.key === chosen, onclick: () => choose(entity) },
      element("bdi", {}, entity.name), element("span", { className: "number soft" }, (entity.named + entity.referred).toLocaleString("en")),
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

// A search takes the place of a chosen entity. Each pause in typing is not a step of its own for Back.
function searchTyped(how) {
  clearTimeout(searchTyped.pause);
  const words = byId("words").value.trim();
  if (words !== (address().words ?? "")) go({ words, entity: "", name: "", unnamed: "" }, searchTyped.began ? "replaceState" : "pushState");
  searchTyped.began = how === "typing";
}

byId("entities").firstElementChild.open = wide.matches;
byId("words").oninput = () => [clearTimeout(searchTyped.pause), searchTyped.pause = setTimeout(searchTyped, 300, "typing")];
byId("words").onblur = () => { searchTyped.began = false; };
byId("filters").onsubmit = (event) => { event.preventDefault(); searchTyped("entered"); };
byId("confidence").onchange = ({ target }) => go({ confidence: target.value });
byId("more").onclick = () => showMore();
byId("show-resolved").onchange = ({ target }) => document.body.classList.toggle("hide-resolved", !target.checked);
addEventListener("popstate", () => showPage());
new IntersectionObserver(([more]) => more.isIntersecting && showMore(), { rootMargin: "600px" }).observe(byId("more"));

document.addEventListener("keydown", (event) => {
  if (isTyping(event) || !byId("results").checkVisibility()) return;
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
