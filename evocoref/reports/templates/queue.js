// One question at a time: what a pronoun refers to.
const QUESTION_LEVELS = 4;
const skipped = [], undoable = [];
let asked = null;  // { view, mention, article, other }; `other` holds words that the user selected or typed
let saving = false;

const plainText = (parts) => parts.map((part) => (typeof part === "string" ? part : plainText(part.slice(1)))).join("");
const whereIs = (post) => `${post.author ? `${post.author}, ` : ""}post ${post.id}`;
const asPattern = (words) => words.trim().split(/\s+/).map((own) => own.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("\\s+");

function ask(view, key, fromBrowsing = false) {
  const number = view.mentions.findIndex((own) => own.key === key), mention = view.mentions[number];
  const names = mention.options.map(([name]) => name).filter((name) => name !== null);
  const article = drawThread(view);
  const places = withContext(view, [mention.post], QUESTION_LEVELS);
  for (const place of [...places, ...names.map((name) => view.mentions[name].post)]) postIn(article, place);
  const rest = view.posts.length - article.querySelectorAll(".post").length;
  if (rest) article.append(restOf(article, rest));
  for (const span of article.querySelectorAll(".mention")) Object.assign(span, { tabIndex: -1, role: null });
  mentionIn(article, number).classList.add("asked");
  names.forEach((name, n) => { mentionIn(article, name).dataset.option = n + 1; });
  byId("context").replaceChildren(article);
  asked = { view, mention, article, fromBrowsing };
  byId("question").replaceChildren("What does “", element("bdi", {}, mention.text), "” refer to?");
  byId("other-words").value = "";
  showOptions();
  scrollTo(0, 0);
  article.querySelector(".asked").scrollIntoView({ block: "nearest" });
  byId("asking").scrollTop = 0;
  byId("question").focus({ preventScroll: true });
}

function showOptions() {
  const { view, mention, other } = asked;
  const row = (key, isDefault, text, place, chance, answer) => element("li", {},
    element("button", { className: isDefault ? "default" : "", value: key, onclick: () => save(answer, text) },
      element("kbd", {}, isDefault ? "Enter" : key), element("bdi", {}, text),
      soft(chance === undefined ? "" : percent(chance).replace(/^0%/, "<1%")), place && soft(place, "small")));
  const [present, sure] = mention.options[0];
  const rows = mention.options.filter(([name]) => name !== null).map(([name, chance], n) => {
    const { text, post, span } = view.mentions[name];
    return row(`${n + 1}`, !other && name === present, text, whereIs(view.posts[post]), chance, { names: [span] });
  });
  const nothing = row("n", !other && present === null, "Nothing named", "", present === null ? sure : undefined, { names: [] });
  if (present === null) rows.unshift(nothing);
  else rows.push(nothing);
  if (other) {
    const selected = { post: view.ids[other.place], words: other.words, occurrence: other.occurrence };
    rows.push(row("w", true, other.words, whereIs(view.posts[other.place]), undefined, { selected }));
  }
  byId("options").replaceChildren(...rows);
  byId("other").hidden = byId("skip").disabled = false;
  byId("forget").hidden = !mention.answered;
  if (!other) CSS.highlights?.delete("other");
}

// Offer the words from `start` to `end` of a post, and mark them there.
function offer(place, start, end) {
  const text = plainText(asked.view.posts[place].text), words = text.slice(start, end).trim();
  const found = [...text.matchAll(new RegExp(asPattern(words), "g"))];
  asked.other = { place, words, occurrence: found.findIndex((own) => own.index >= start) };
  const range = new Range(), post = postIn(asked.article, place);
  const walker = document.createTreeWalker(post.querySelector(".text"), NodeFilter.SHOW_TEXT);
  for (let done = 0; walker.nextNode(); done += walker.currentNode.length) {
    const node = walker.currentNode;
    if (done <= start && start < done + node.length) range.setStart(node, start - done);
    if (done < end && end <= done + node.length) range.setEnd(node, end - done);
  }
  CSS.highlights?.set("other", new Highlight(range));
  showOptions();
  return post;
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection(), range = selection.rangeCount && selection.getRangeAt(0);
  if (!asked || !range || !range.toString().trim()) return;
  const around = range.commonAncestorContainer;
  const paragraph = (around.parentElement && around.nodeType === Node.TEXT_NODE ? around.parentElement : around).closest?.("#context .text");
  if (!paragraph) return;
  const before = new Range();
  before.setStart(paragraph, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = before.toString().length;
  offer(Number(paragraph.closest(".post").dataset.place), start, start + range.toString().length);
});

// Typed words are looked for up the branch first, and then anywhere in the thread.
byId("other-words").oninput = ({ target: { value } }) => {
  const { view, mention } = asked;
  asked.other = null;
  byId("saved").textContent = "";
  for (const place of value.trim() ? [...withContext(view, [mention.post], Infinity).reverse(), ...view.posts.keys()] : []) {
    const found = plainText(view.posts[place].text).match(new RegExp(`(?<![\\p{L}\\p{N}])${asPattern(value)}[\\p{L}\\p{N}]*`, "iu"));
    if (found) return offer(place, found.index, found.index + found[0].length).scrollIntoView({ block: "nearest" });
  }
  if (value.trim()) byId("saved").textContent = "These words are not in this thread.";
  showOptions();
};

byId("other").onsubmit = (event) => {
  event.preventDefault();
  if (asked?.other) byId("options").querySelector(".default").click();
};

async function nextQuestion() {
  asked = null;
  const found = await call("question", { skipped }, "POST");
  if (asked) return;
  if (found) return ask(...found);
  const { reading, resolved, posts, waiting } = await refreshStatus();
  const coming = reading || resolved < posts || waiting;
  const end = skipped.length ? "Only skipped questions are left." : "There are no more questions.";
  byId("question").textContent = coming ? "Resolving…" : end;
  for (const id of ["context", "options"]) byId(id).replaceChildren();
  byId("other").hidden = byId("forget").hidden = byId("skip").disabled = true;
  if (coming) setTimeout(() => asked || nextQuestion(), 200);
  else skipped.length = 0;
}

// Keys that are pressed while an answer is on its way would answer a question that was never seen.
async function once(work) {
  if (saving) return;
  saving = true;
  try {
    await work();
  } catch (error) {
    byId("saved").textContent = `Not saved: ${error.message}`;
  } finally {
    saving = false;
    byId("undo").disabled = !undoable.length;
  }
}

const save = (answer, text) => once(async () => {
  const { view, mention, fromBrowsing } = asked;
  const { earlier } = await call("answer", { thread: view.number, anaphor: mention.span, ...answer }, "POST");
  undoable.push({ view, mention, earlier });
  byId("saved").textContent = text ? `Saved: “${mention.text}” → ${text}` : `Forgot the answer on “${mention.text}”.`;
  if (fromBrowsing) await backToBrowsing(view, mention);
  else await nextQuestion();
  refreshStatus();
});

byId("forget").onclick = () => save({ names: null }, "");
byId("skip").onclick = () => once(async () => {
  skipped.push(asked.mention.key);
  await nextQuestion();
});
byId("undo").onclick = () => once(async () => {
  const { view, mention, earlier } = undoable.at(-1);
  await call("answer", { thread: view.number, anaphor: mention.span, names: earlier }, "POST");
  undoable.pop();
  byId("saved").textContent = `Undid the answer on “${mention.text}”.`;
  ask(view, mention.key);
  refreshStatus();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target === byId("other-words")) byId("question").focus();
  if (isTyping(event) || event.repeat || byId("queue").hidden) return;
  const key = event.key === "0" ? "n" : event.key;
  const option = key === "Enter" ? !event.target.matches("button") && byId("options").querySelector(".default")
    : [...byId("options").querySelectorAll("button")].find(({ value }) => value === key && key !== "w");
  const control = option || byId({ s: "skip", u: "undo", f: "forget", w: "other-words" }[key]);
  if (!control || control.hidden) return;
  event.preventDefault();
  if (key === "w") control.focus();
  else control.click();
});
