// Drawing a thread's view, which thread_view.py describes. Users' text enters only as text nodes.
const DEEPEST_INDENT = 8;
const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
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
    const [number, ...inner] = part;
    const { chain, doubtful, zero, plain, answered } = view.mentions[number];
    const span = element("span", {}, ...drawText(view, inner));
    span.dataset.mention = number;
    const classes = { mention: !plain, alone: !plain && !chain, doubtful, zero, answered };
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

function drawPost(view, place, reason) {
  const post = view.posts[place];
  const indent = Math.min(post.depth, DEEPEST_INDENT);
  const language = { dir: "auto", lang: view.lang ?? "" };
  const link = (verb, other) => other !== undefined && element("button",
    { className: "link soft", value: other, name: "post", tabIndex: -1 }, `${verb} ${view.posts[other].author ?? view.posts[other].id}`);
  const changed = (piece, n) => (n % 2 ? element("ins", {}, piece) : piece);
  const item = element("li", { className: reason ? "post hit" : "post", ariaLevel: post.depth + 1, tabIndex: -1 },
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

// The thread's heading, and an empty list for its posts.
function drawThread(view) {
  const chip = ([label, count, hue], n) => element("button", { value: n + 1, style: `--hue:${hue}`, tabIndex: -1 },
    `${n + 1} · `, element("bdi", {}, label), " ", soft(`×${count}`));
  const about = [view.lang, counted(view.posts.length, "post"), view.unresolved && `not resolved: ${view.unresolved}`];
  return element("article", { view },
    element("h2", { tabIndex: -1 }, `Thread ${view.id} `, soft(about.filter(Boolean).join(" · "))),
    element("div", { className: "chains", tabIndex: -1 }, ...view.chains.map(chip)),
    element("ol", { className: "thread" }));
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
  const next = [...list.children].find((item) => item.dataset.place >= place);
  return next?.dataset.place == place ? next : list.insertBefore(drawPost(article.view, place), next ?? null);
}

function mentionIn(article, number) {
  return postIn(article, article.view.mentions[number].post).querySelector(`[data-mention="${number}"]`);
}
