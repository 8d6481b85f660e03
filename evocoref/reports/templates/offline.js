// The offline page's source of threads: the JSON in the page itself, read only when it is needed.
const content = JSON.parse(byId("content").textContent);
const scripts = [...document.querySelectorAll("script.view")];
const viewOf = (number) => scripts[number].view ??= JSON.parse(scripts[number].textContent);

// These follow query.py: whole words, whatever their case and accents, and run together in a hashtag or handle.
const termsOf = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ß", "ss")
  .match(/[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])[\p{L}\p{N}])+(?:\+\+|#(?!\w))?/gu) ?? [];
const anySpacing = (terms, end = "( |$)") => new RegExp(`(^| )${[...terms.join("")].map((letter) => letter.replace("+", "\\+")).join(" ?")}${end}`);

function search(words) {
  const terms = termsOf(words), hits = [];
  if (!terms.length) throw new Error(`the query '${words}' holds no word. Give the name of the thing to look for`);
  const loose = anySpacing(terms), bare = anySpacing(terms.slice(Number(terms.length > 1 && content.articles.includes(terms[0]))));
  const holds = (text) => (/(^|\s)[#@]/.test(words) ? loose.test(text) : ` ${text} `.includes(` ${terms.join(" ")} `));
  const spells = (text) => [loose, bare].some((pattern) => text.match(pattern)?.[0] === text);
  const entity = content.entities.find(({ spellings }) => spellings.some(spells))
    ?? content.entities.find(({ kind, spellings }) => kind === "person" && spellings.some(holds));
  for (const [thread, post, reason, sure] of entity?.hits ?? []) hits.push([thread, post, reason, Math.min(sure, content.aliasConfidence)]);
  for (const thread of scripts.keys()) {
    const { posts = [], chains = [] } = viewOf(thread).search;
    posts.forEach(([text, tags], post) => (holds(text) || loose.test(tags) || bare.test(tags)) && hits.push([thread, post, `holds "${words}"`, 1]));
    for (const [names, references] of chains) {
      const isNamed = names.some(([text, naming]) => spells(text) || (holds(text) && naming.some((term) => terms.includes(term))));
      if (isNamed) hits.push(...references.map((reference) => [thread, ...reference]));
    }
  }
  return hits;
}

const source = {
  query: content.query,
  threads: () => [...scripts.keys()],
  view: viewOf,
  pronouns: () => content.pronouns,
  find({ words, entity }) {
    if (!words) return entity ? content.entities.find(({ key }) => key === entity)?.hits ?? [] : content.hits;
    if (!content.query) return search(words);
    const found = byPost(search(words));  // the page of a search is searched within its hits
    return content.hits.filter(([thread, post]) => found.get(thread)?.has(post));
  },
  entities(words, count) {
    const begins = anySpacing(termsOf(words), "");
    return content.entities.filter(({ spellings }) => !words || (termsOf(words).length && begins.test(spellings.join(" | ")))).slice(0, count);
  },
  why({ why }, id) {
    const vote = (number) => [content.genes[content.votes[number][0]], content.votes[number][1]];
    return { ...why[id], links: why[id].links?.map((link) => link.with(2, link[2].map(vote))) };
  },
};

const showPage = () => Promise.all([showResults(), showEntities()]);

showAbout(content.query ? { ...content, posts: content.hits.length } : content);
showFault(content.fault && `Incomplete: the input was not read to its end. ${content.fault}`);
showPage();
