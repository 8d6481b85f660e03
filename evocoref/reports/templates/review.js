// The page of `review`: its source of threads, which is the server, its tabs and its progress.
const token = new URLSearchParams(location.search).get("token");
const STOPPED = "The review does not answer. If it was stopped, start it again and open its new address. Saved answers are safe.";
let latest = {}, threadsAreBehind = false;

async function call(name, values, method = "GET") {
  const posted = method === "POST";
  const response = await fetch(`/api/${name}${posted ? "" : `?${new URLSearchParams(values)}`}`, {
    method, headers: { "X-Token": token, "Content-Type": "application/json" }, body: posted ? JSON.stringify(values) : null,
  }).catch(() => { throw new Error(STOPPED); });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

const source = {
  async *threads({ words, entity }) {
    for (let after = -1, found = [null]; found.length; after = found.at(-1)?.[0].number) {
      found = await call("threads", { after, words, entity: entity?.key ?? "" });
      yield* found;
    }
  },
  entities: (words, count) => call("entities", { words, count }),
  why: (view, { key }) => call("why", { thread: view.number, key }),
  action: (view, { key, options }) => options && element("p", {},
    element("button", { id: "correct", onclick() { showTab("queue", true); ask(view, key, true); } }, "Correct this"), " ", element("kbd", {}, "c")),
};

// Whether the threads can be drawn again without taking the user's place away.
const isIdle = () => !byId("threads").firstChild || (panel.hidden && !scrollY && !document.activeElement.closest("#threads"));

async function refreshStatus() {
  const before = latest, now = latest = await call("status", {});
  const busy = now.reading || now.resolved < now.posts;
  source.topVotes = now.topVotes;
  showAbout(now);
  showFault(now.fault);
  byId("answers").textContent = `${counted(now.answers, "answer")} in ${now.labels}`;
  byId("progress").hidden = !busy || Boolean(now.fault);
  if (now.resolved) Object.assign(byId("progress").firstChild, { max: now.posts, value: now.resolved });
  byId("progress").lastChild.textContent = now.reading ? "Reading the export…"
    : `Resolved ${now.resolved.toLocaleString("en")} of ${counted(now.posts, "post")}. You can start.`;
  const advanced = now.resolved !== before.resolved;
  threadsAreBehind ||= advanced;
  if (!byId("browse").hidden) {
    const inList = document.activeElement.closest("#entities");
    if (!inList && (advanced || !now.grouped || !before.grouped)) await showEntities();
    if (threadsAreBehind && byId("more").hidden && isIdle()) {
      threadsAreBehind = false;
      showResults();
    }
  }
  return now;
}

async function keepStatus() {
  await refreshStatus().catch((error) => showFault(error.message));
  setTimeout(keepStatus, latest.reading || latest.resolved < latest.posts ? 500 : 1500);
}

function showTab(name, asIs = false) {
  for (const tab of byId("tabs").children) {
    tab.ariaPressed = tab.value === name;
    byId(tab.value).hidden = tab.value !== name;
  }
  history.replaceState(null, "", `#${name}`);
  if (asIs) return;
  if (name === "queue") nextQuestion();
  if (name === "training") byId("retrain").focus();
  if (name === "browse") {
    const draw = () => [showResults(), showEntities()];
    draw();
    refreshStatus().then(({ waiting }) => waiting && whenApplied().then(() => isIdle() && draw()));
  }
}

// Waits until the threads show every answer.
async function whenApplied() {
  while ((await refreshStatus()).waiting) await new Promise((done) => setTimeout(done, 100));
}

// Draw the corrected thread again where it was, with the same posts.
async function backToBrowsing({ number }, { key }) {
  await whenApplied();
  const view = await call("thread", { thread: number }), article = drawThread(view);
  const old = [...byId("threads").children].find((own) => own.view.number === number);
  for (const post of old.querySelectorAll(".post")) article.querySelector(".thread").append(drawPost(view, Number(post.dataset.place)));
  const rest = view.posts.length - article.querySelectorAll(".post").length;
  if (rest) article.append(restOf(article, rest));
  old.replaceWith(article);
  asked = null;
  showTab("browse", true);
  const target = mentionIn(article, view.mentions.findIndex((own) => own.key === key));
  target.focus();
  showVotes(target);
}

byId("tabs").onclick = ({ target }) => target.closest("button") && showTab(target.closest("button").value);
document.addEventListener("keydown", (event) => {
  if (isTyping(event)) return;
  const tab = { b: "browse", q: "queue", r: "training" }[event.key];
  if (tab) showTab(tab);
  else if (event.key === "c" && !byId("browse").hidden) byId("correct")?.click();
});
addEventListener("unhandledrejection", (event) => {
  showFault(event.reason.message);
  if (event.reason.message === STOPPED) event.preventDefault();  // a stopped server is no error of the page
});

const opening = ["queue", "training"].find((name) => location.hash === `#${name}`);
showTab(opening ?? "browse", !opening);
keepStatus();
