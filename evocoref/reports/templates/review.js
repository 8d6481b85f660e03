// The page of `review`: its source of threads, which is the server, its tabs, its progress and its downloads.
const token = new URLSearchParams(location.search).get("token");
const STOPPED = "The review has stopped. Run `evocoref review` again, and open the address that it prints. Saved answers are safe.";
let latest = { busy: true }, drawnAt = null;  // the server's status, and its count of changes when the threads were drawn

async function request(name, values = {}, method = "GET") {
  const posted = method === "POST";
  const response = await fetch(`/api/${name}${posted ? "" : `?${new URLSearchParams(values)}`}`, {
    method, headers: { "X-Token": token, "Content-Type": "application/json" }, body: posted ? JSON.stringify(values) : null,
  }).catch(() => { throw new Error(STOPPED); });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const call = async (...parts) => (await request(...parts)).json();
const source = {
  threads: () => call("threads"),
  view: (thread) => call("thread", { thread }),
  pronouns: () => call("pronouns"),
  find: ({ words = "", entity = "" }) => call("find", { words, entity }),
  entities: (words, count) => call("entities", { words, count }),
  why: (view, mention) => call("why", { thread: view.number, mention }),
  actions: (article, id) => element("div", { className: "actions" },
    element("button", { id: "correct", onclick: () => ask(article, id) }, "Correct this ", element("kbd", {}, "c")), afterwards),
};

// Draws a corrected thread again in its place, with new counts, and explains the word.
async function showCorrected(number, id) {
  const [view] = await Promise.all([source.view(number), countHits(results)]), top = scrollY;
  const article = [...byId("threads").children].find((drawn) => drawn.view.number === number), hits = results.hits?.get(number);
  stopAsking();
  if (!article) return;
  drawThread(view, hits, article);
  view.posts.forEach((post, place) => hits?.has(post.index) && postIn(article, place));
  scrollTo(0, top);
  drawnAt = (await call("status")).changes;
  const word = mentionIn(article, id);
  word?.focus();
  if (word) await showWhy(word);
}

async function refreshStatus() {
  const before = latest, now = latest = await call("status").catch((error) => ({ ...before, fault: error.message, lost: true }));
  showFault(now.fault);
  if (now.lost) return;
  showAbout(now);
  byId("tally").textContent = [`${counted(now.answers, "answer")} given`, now.llmAnswers && `${now.llmAnswers.toLocaleString("en")} by a language model`,
    !now.busy && `about ${now.worthAsking.toLocaleString("en")} more worth giving`].filter(Boolean).join(" · ");
  byId("progress").hidden = !now.busy || Boolean(now.fault);
  if (now.resolved) Object.assign(byId("progress").firstChild, { max: now.posts, value: now.resolved });
  byId("progress").lastChild.textContent = `Resolved ${now.resolved.toLocaleString("en")} of ${counted(now.posts, "post")}. You can start, and the counts will grow.`;
  const tab = address().tab, isBehind = !saving && drawnAt !== now.changes, hasEnded = before.busy !== now.busy;
  if (tab === "queue" && !asked && !saving && (now.changes !== before.changes || hasEnded || before.fault !== now.fault)) once(nextQuestion);
  if (tab) return;
  if (!document.activeElement.closest("#entities") && (now.changes !== before.changes || !now.grouped || !before.grouped)) showEntities();
  // The threads are drawn again unasked only where that cannot take the user's place away.
  const isIdle = !byId("threads").firstChild || (panel.hidden && !asked && !scrollY && !document.activeElement.closest("#threads"));
  if (isBehind && isIdle && (!now.busy || (!results.hits && byId("more").hidden))) showPage();
  else byId("behind").hidden = !isBehind;
}

async function keepStatus() {
  await refreshStatus();
  setTimeout(keepStatus, latest.busy ? 500 : 1500);
}

// The server's templates escape all that users wrote.
const fill = async (id, ...parts) => { byId(id).innerHTML = await call(...parts); };

async function showPage() {
  const { tab = "browse", check } = address();
  document.body.dataset.tab = tab;
  for (const button of byId("tabs").children) button.ariaPressed = (button.value || "browse") === tab;
  stopAsking();
  if (tab === "answers") return fill("answers", "answers");
  if (tab === "training") return [byId("retrain").focus(), await fill("models", "models")];
  if (tab === "queue" && !check) return once(nextQuestion);
  if (tab === "queue") {
    const [thread, span] = JSON.parse(check), view = await source.view(thread);
    const found = Object.entries(view?.mentions ?? {}).find(([, mention]) => `${mention.span}` === `${span}`);
    return once(() => (found ? askInQueue(view, found[0]) : nextQuestion()));
  }
  drawnAt = latest.changes;
  byId("behind").hidden = true;
  return Promise.all([showResults(), showEntities()]);
}

const onButton = (id, action) => byId(id).addEventListener("click", ({ target }) => target.closest("button") && action(target.closest("button")));

// Runs a slow job from a button, and says beside it how that goes.
async function report(button, state, doing, work) {
  if (button.ariaBusy) return;
  button.ariaBusy = true;
  byId(state).textContent = doing;
  byId(state).textContent = await work().then(() => "", (error) => `Not done: ${error.message}`);
  button.ariaBusy = null;
}

onButton("downloads", (target) => report(target, "download-state", "Preparing…", async () => {
  const { name: table, value: format } = target, { words = "", unnamed } = address();
  if (table === "hits" && (!results.hits || address().tab)) throw new Error("first search, or choose someone, under Browse");
  const wanted = { table, format, words: unnamed ? "" : words, hits: table === "hits" ? allIn(results.hits) : [] };
  const href = URL.createObjectURL(await (await request("download", wanted, "POST")).blob());
  element("a", { href, download: `${table}.${format}` }).click();
}));
byId("retrain").onclick = ({ target }) => report(target, "training-state", "Training…", () => fill("reports", "retrain", {}, "POST"));
onButton("training", (target) => target.name && report(target, "training-state", "Switching…", async () => {
  await call("use", { [target.name]: target.value }, "POST");
  location.href = `${location.search}#`;
  location.reload();
}));
onButton("answers", ({ value }) => go({ tab: "queue", check: value }));
byId("behind").onclick = () => showPage();
onButton("tabs", ({ value }) => go({ tab: value, check: "" }));
document.addEventListener("keydown", (event) => {
  const tab = { b: "", q: "queue", a: "answers", r: "training" }[event.key];
  if (tab !== undefined && !isTyping(event)) go({ tab, check: "" });
});
addEventListener("unhandledrejection", (event) => {
  showFault(event.reason.message);
  if (event.reason.name === "Error") event.preventDefault();  // the server's refusal is no error of the page
});

// After a restart on the same port, the new page gives its token to the old tabs.
const otherTabs = new BroadcastChannel("token");
otherTabs.onmessage = ({ data }) => data !== token && location.replace(`?token=${data}${location.hash}`);
otherTabs.postMessage(token);

call("status").then((status) => { latest = status; }).finally(() => [showPage(), keepStatus()]);
