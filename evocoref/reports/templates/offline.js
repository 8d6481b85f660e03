// The offline page's source of threads: the JSON in the page itself, read only when it is needed.
const content = JSON.parse(byId("content").textContent);
const scripts = document.querySelectorAll("script.view");

const source = {
  query: content.query,
  topVotes: content.topVotes,
  *threads({ entity }) {
    const keys = new Map();
    for (const [thread, key] of entity?.members ?? []) keys.set(thread, [...keys.get(thread) ?? [], key]);
    for (const [number, script] of scripts.entries()) {
      if (!entity || keys.has(number)) yield [script.view ??= JSON.parse(script.textContent), keys.get(number)];
    }
  },
  entities: (words, count) =>
    content.entities.filter((own) => !words || holds(folded([own.name, ...own.aliases].join(" ")), words)).slice(0, count),
  why(view, { why: [note, ...options] }) {
    const vote = (number) => [content.genes[content.votes[number][0]], content.votes[number][1]];
    return [note, ...options.map((option) => option.with(3, option[3].map(vote)))];
  },
};

showAbout(content);
showFault(content.fault && `Incomplete: the input was not read to its end. ${content.fault}`);
showEntities();
showResults();
