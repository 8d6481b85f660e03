// One question at a time, in the queue or in its place among the threads: what a word refers to.
const QUESTION_LEVELS = 4, LETTER = /[\p{Lu}\p{Ll}\p{N}\p{M}]/u;
const skipped = [], undoable = [];
const afterwards = byId("afterwards"), saved = byId("saved"), undo = byId("undo");  // they move between the panels
let asked = null;  // { article, id, names, other }; `other` holds words that the user selected or typed
let saving = false;

const inQueue = () => address().tab === "queue";
const plainText = (parts) => parts.map((part) => (typeof part === "string" ? part : plainText(part.slice(1)))).join("");
const asPattern = (words) => words.trim().split(/\s+/).map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("\\s+");

function stopAsking() {
  asked?.article.classList.remove("asking");
  asked = null;
  CSS.highlights?.clear();
  clearMarks();
  byId("asking").hidden = !inQueue();
  byId("choices").hidden = true;
}

async function ask(article, id) {
  const mention = article.view.mentions[id], { names = [], note } = await source.why(article.view, id);
  stopAsking();
  if (!inQueue() === (article.parentElement === byId("context"))) return;  // the tab was left meanwhile
  if (inQueue()) byId("context").replaceChildren(article);
  asked = { article, id, names: markNames(article, mention, names) };
  article.classList.add("asking");
  mentionIn(article, id).classList.add("selected");
  byId("question").replaceChildren("What does “", element("bdi", {}, mention.text), "” refer to?");
  byId("given").textContent = mention.llm || mention.answered ? note : "";
  byId("other-words").value = "";
  byId("asking").hidden = byId("choices").hidden = false;
  byId("skip").hidden = !inQueue();
  byId("cancel").hidden = inQueue();
  byId("forget").hidden = !mention.answered;
  byId("asking").append(afterwards);
  showOptions();
  mentionIn(article, id).scrollIntoView({ block: "nearest" });
  byId("question").focus({ preventScroll: true });
}

function askInQueue(view, id) {
  const article = drawThread(view);
  for (const place of withContext(view, [view.mentions[id].post], QUESTION_LEVELS)) postIn(article, place);
  byId("context").replaceChildren(article);
  scrollTo(0, 0);
  return ask(article, id);
}

function showOptions() {
  const { article: { view }, names, other } = asked;
  const button = (name, isDefault, answer) => nameButton(name, { className: isDefault ? "default" : "", onclick: () => save(answer, name.text) });
  const buttons = names.map((name, n) => button(name, !other && !n, { names: name.id ? [view.mentions[name.id]?.span] : [] }));
  const { place, words, occurrence } = other ?? {}, selected = other && { post: view.ids[view.posts[place].index], words, occurrence };
  byId("options").replaceChildren(other ? button({ key: "w", text: words, place: whereIs(view.posts[place]) }, true, { selected }) : "",
    ...buttons.filter(({ value }) => value !== "n"));
  byId("nothing").replaceChildren(...buttons.filter(({ value }) => value === "n"));
  if (!other) CSS.highlights?.clear();
}

// Offers the whole words from `start` to `end` of a post, and marks them there.
function offer(place, start, end, isSelected) {
  const text = plainText(asked.article.view.posts[place].text), inWord = (at) => LETTER.test(text[at - 1] ?? "") && LETTER.test(text[at] ?? "");
  while (inWord(start)) start--;
  while (inWord(end)) end++;
  const words = text.slice(start, end).trim(), found = [...text.matchAll(new RegExp(asPattern(words), "g"))];
  asked.other = { place, words, isSelected, occurrence: found.findIndex(({ index }) => index >= start) };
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
  const range = getSelection().toString().trim() && getSelection().getRangeAt(0), around = range?.commonAncestorContainer;
  const paragraph = (around?.closest ? around : around?.parentElement)?.closest(".asking .text");
  if (paragraph) {
    const before = new Range();
    before.setStart(paragraph, 0);
    before.setEnd(range.startContainer, range.startOffset);
    const start = before.toString().length;
    offer(Number(paragraph.closest(".post").dataset.place), start, start + range.toString().length, true);
  } else if (asked?.other?.isSelected) {
    asked.other = null;
    showOptions();
  }
});

// Typed words are looked for up the branch first, and then anywhere in the thread.
byId("other-words").oninput = ({ target: { value } }) => {
  const { view } = asked.article;
  asked.other = null;
  saved.textContent = "";
  for (const place of value.trim() ? [...withContext(view, [view.mentions[asked.id].post], Infinity).reverse(), ...view.posts.keys()] : []) {
    const found = plainText(view.posts[place].text).match(new RegExp(`(?<![\\p{L}\\p{N}])${asPattern(value)}`, "iu"));
    if (found) return offer(place, found.index, found.index + found[0].length).scrollIntoView({ block: "nearest" });
  }
  if (value.trim()) saved.textContent = "These words are not in this thread.";
  showOptions();
};

byId("other").onsubmit = (event) => {
  event.preventDefault();
  if (asked?.other) byId("options").firstElementChild.click();
};

async function nextQuestion() {
  const found = await call("question", { skipped }, "POST");
  if (!inQueue()) return;
  if (found) return askInQueue(...found);
  stopAsking();
  byId("context").replaceChildren();
  byId("asking").append(afterwards);
  byId("question").textContent = latest.busy ? "Resolving…" : skipped.length ? "Only skipped questions are left." : "There are no more questions.";
  if (!latest.busy) skipped.length = 0;
}

// Keys that are pressed while an answer is on its way would answer a question that was never seen.
async function once(work) {
  if (saving) return;
  saving = true;
  await work().catch((error) => { saved.textContent = `Not done: ${error.message}`; });
  saving = false;
  undo.disabled = !undoable.length;
  refreshStatus();
}

const save = (answer, text) => once(async () => {
  const { article: { view }, id } = asked, mention = view.mentions[id], place = { thread: view.number, anaphor: mention.span };
  const { earlier, given } = await call("answer", { ...place, ...answer }, "POST");
  undoable.push([{ ...place, names: earlier, replacing: given }, id, mention.text]);
  saved.textContent = text ? `Saved: “${mention.text}” → ${text}` : `Forgot the answer on “${mention.text}”.`;
  if (address().check) history.back();
  else await (inQueue() ? nextQuestion() : showCorrected(view.number, id));
});

undo.onclick = () => once(async () => {
  const [request, id, text] = undoable.at(-1);
  await call("answer", request, "POST").finally(() => undoable.pop());
  saved.textContent = `Undid the answer on “${text}”.`;
  await (inQueue() ? askInQueue(await source.view(request.thread), id) : showCorrected(request.thread, id));
});
byId("forget").onclick = () => save({ names: null }, "");
byId("skip").onclick = () => once(async () => {
  skipped.push([asked.article.view.number, asked.id]);
  await (address().check ? history.back() : nextQuestion());
});
byId("cancel").onclick = () => {
  const word = mentionIn(asked.article, asked.id);
  stopAsking();
  word.focus();
  showWhy(word);
};

// The second click of a double click would land on the next question. A press must not drop the selection.
byId("asking").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
byId("options").onmousedown = (event) => event.preventDefault();

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target === byId("other-words")) return byId("question").focus();
  if (isTyping(event) || event.repeat) return;
  const key = event.key === "0" ? "n" : event.key, choices = [...byId("choices").querySelectorAll(".names button")];
  const control = byId({ s: "skip", u: "undo", f: "forget", w: "other-words", c: "correct", Escape: "cancel" }[key])
    ?? choices.find((choice) => (key === "Enter" ? choice.matches(".default") && !event.target.matches("button, summary") : choice.value === key));
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  if (key === "w") control.focus();
  else control.click();
});
