// Drawing a thread's view, which thread_view.py describes. Users' text enters only as text nodes.
const DEEPEST_INDENT = 8, SURE = 0.9;
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (share < 0.005 ? "<1%" : `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`);
const isTyping = (event) => event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const soft = (text, tag = "span") => element(tag, { className: "soft" }, text);

function drawText(view, parts) {
  return parts.map((part) => {
    if (typeof part === "string") return part;
    const [id, ...inner] = part;
    const { chain, doubtful, zero, plain, answered, llm, noun } = view.mentions[id];
    const span = element("span", {}, ...drawText(view, inner));
    span.dataset.mention = id;
    const classes = { mention: !plain, alone: !plain && !chain, doubtful, zero, answered, llm, noun };
    span.classList.add(...Object.keys(classes).filter((name) => classes[name]));
    if (!plain) Object.assign(span, { tabIndex: 0, role: "button" });
    if (zero) span.ariaLabel = "dropped subject";
    if (chain) {
      span.dataset.chain = chain;
      span.style.setProperty("--hue", view.chains[chain - 1][2]);
    }
    return span;
  });
}

function drawPost({ view, hits }, place) {
  const post = view.posts[place], [, , reason, confidence] = hits?.get(post.index) ?? [];
  const indent = Math.min(post.depth, DEEPEST_INDENT);
  const language = { dir: "auto", lang: view.lang ?? "" };
  const link = (verb, other) => other !== undefined && element("button",
    { className: "link soft", value: other, name: "post", tabIndex: -1 }, `${verb} ${view.posts[other].author ?? view.posts[other].id}`);
  const changed = (piece, n) => (n % 2 ? element("ins", {}, piece) : piece);
  const item = element("li", { className: reason ? `post hit ${confidence < SURE ? "guess" : "sure"}` : "post", ariaLevel: post.depth + 1, tabIndex: -1 },
    element("div", { className: "card" },
      element("header", {}, post.author && element("strong", {}, post.author), soft(post.id),
        link("replies to", post.parent), link("quotes", post.quoted), post.depth > indent && soft(`depth ${post.depth}`)),
      element("p", { className: "text", ...language }, ...drawText(view, post.text)),
      post.resolved && element("p", { className: "resolved", ...language }, ...post.resolved.map(changed)),
      reason && element("p", { className: "reason" }, reason),
      // A drawing is SVG that a plugin made, with its labels escaped.
      ...(post.drawings ?? []).map((svg) => element("div", { className: "drawing", innerHTML: svg }))));
  item.dataset.place = place;
  item.style.setProperty("--indent", indent);
  return item;
}

// Draws a view in an article: its heading, and again any posts that the article has. `hits` are by post.
function drawThread(view, hits, article = element("article", {})) {
  const chip = ([label, count, hue], n) => element("button", { value: n + 1, style: `--hue:${hue}`, tabIndex: -1 },
    `${n + 1} · `, element("bdi", {}, label), " ", soft(`×${count}`));
  const about = [view.lang, counted(view.posts.length, "post"), view.unresolved && `not resolved: ${view.unresolved}`];
  const places = [...article.querySelectorAll(".post")].map((post) => Number(post.dataset.place));
  const showAll = () => [view.posts.forEach((_, place) => postIn(article, place)), article.firstChild.focus({ preventScroll: true })];
  Object.assign(article, { view, hits }).replaceChildren(
    element("h2", { tabIndex: -1 }, `Thread ${view.id} `, soft(about.filter(Boolean).join(" · "))),
    element("div", { className: "chains", tabIndex: -1 }, ...view.chains.map(chip)),
    element("ol", { className: "thread" }),
    element("button", { className: "link soft", onclick: showAll }, "Show the whole thread"));
  for (const place of places) postIn(article, place);
  return article;
}

// The places of some posts, with the first post and so many of their ancestors, in order.
function withContext(view, places, levels) {
  const shown = new Set([0]);
  for (let place of places) {
    for (let level = 0; level <= levels && place !== undefined; level++, place = view.posts[place].parent) shown.add(place);
  }
  return [...shown].sort((a, b) => a - b);
}

// A post that is not drawn yet is drawn in its place.
function postIn(article, place) {
  const list = article.querySelector(".thread");
  const next = list.lastChild?.dataset.place >= place ? [...list.children].find((item) => item.dataset.place >= place) : null;
  const post = next?.dataset.place == place ? next : list.insertBefore(drawPost(article, place), next);
  article.lastChild.hidden = list.children.length === article.view.posts.length;
  return post;
}

function mentionIn(article, id) {
  const mention = article.view.mentions[id];
  return mention && postIn(article, mention.post).querySelector(`[data-mention="${CSS.escape(id)}"]`);
}
