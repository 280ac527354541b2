// Searching for a word, and showing its senses.

const SUGGESTIONS = 8;
// Another form of a word is its stem, if that is no shorter than this, and a short ending.
const SHORTEST_STEM = 3;
const LONGEST_ENDING = 4;

const index = data.index.map(([word, stem, uses, ...pairs]) =>
  ({ word, key: folded(word), stem: folded(typeof stem === "number" ? word.slice(0, stem) : stem), uses, pairs }));
index.sort((a, b) => b.uses - a.uses);
// Of entries with one key, the last stays: the commonest.
const lookup = (key) => new Map(index.map((entry) => [entry[key], entry]).reverse());
const [byKey, byStem, byWord] = [lookup("key"), lookup("stem"), lookup("word")];
const sensesOf = new Map((data.senses ?? []).map((entry) => [folded(entry.word), entry]));

/** The index's entry for a folded word, or for another form of it. */
function entryOf(key) {
  let entry = byKey.get(key) ?? byStem.get(key);
  const shortest = Math.max(SHORTEST_STEM, key.length - LONGEST_ENDING, Math.ceil(0.6 * key.length));
  for (let end = key.length - 1; !entry && end >= shortest; end--) {
    entry = byStem.get(key.slice(0, end)) ?? (key[end] === "y" ? byStem.get(`${key.slice(0, end)}i`) : undefined);
  }
  return entry;
}

function senseCards({ senses }) {
  return html("div", { class: "senses" }, senses.map((sense) =>
    html("div", { class: "sense" },
      html("div", {}, html("b", {}, percent(sense.share, 0)), html("span", { class: "muted small" }, " of its uses")),
      bar(sense.share, 1),
      html("p", { dir: "auto" }, sense.neighbours.join(", ")),
      sense.topics.length
        ? html("div", { class: "stack small" }, sense.topics.map((id) => topicLink(topics[id])))
        : note(`In text about: ${sense.label}`))));
}

function drawSenses(chosen = data.senses[0]) {
  const choose = (entry) => () => {
    drawSenses(entry);
    byId("senses").querySelector("[aria-current=true]").focus({ preventScroll: true });
    byId("senses").scrollIntoView({ block: "start" });
  };
  const sorted = [...data.senses].sort((a, b) => a.word.localeCompare(b.word));
  put(byId("senses"), html("h2", {}, chosen ? `Senses of “${chosen.word}”` : "Word senses"),
    chosen
      ? [note("A sense is a group of topics in which the word has similar neighbours."), senseCards(chosen),
        html("h3", {}, "Words on this page")]
      : note("No common word has more than one sense in these topic spaces."),
    html("div", { class: "chips" }, sorted.map((entry) =>
      html("button", { class: "chip", "aria-current": entry === chosen, onclick: choose(entry) }, entry.word))));
}

/** Each topic's part of the entries' uses, averaged over the entries. */
function partsOf(entries) {
  const parts = new Map();
  for (const { pairs } of entries) {
    for (let at = 0; at < pairs.length; at += 2) {
      parts.set(pairs[at], (parts.get(pairs[at]) ?? 0) + pairs[at + 1] / 100 / entries.length);
    }
  }
  return new Map([...parts].sort((a, b) => b[1] - a[1]));
}

/** Show what the search box's words mean to the model, and return the topics that match. */
function drawSearch(query) {
  byId("found").hidden = !query;
  if (!query) return null;
  const key = folded(query);
  const starting = index.filter((entry) => entry.key.startsWith(key)).slice(0, SUGGESTIONS + 1);
  const exact = byWord.get(query.toLowerCase()) ?? byKey.get(key) ?? byStem.get(key) ?? starting[0];
  const entries = exact ? [exact] : key.split(/[\s,+]+/).map(entryOf).filter(Boolean);
  const whole = entries.length === 1 && entries[0];
  const parts = partsOf(entries);
  const named = topics.filter((topic) =>
    !parts.has(topic.topic) && (`${topic.topic}` === key || ` ${folded(topic.label)}`.includes(` ${key}`)));
  const senses = sensesOf.get(key) ?? (whole && sensesOf.get(whole.key));
  const others = starting.filter((entry) => entry !== whole);
  const heading = entries.length
    ? [entries.map(({ word }) => `“${word}”`).join(" and "),
      whole && html("span", { class: "muted small" }, ` ${counted(Math.round(whole.uses), "use")}, by topic`)]
    : named.length || senses ? `“${query}”` : `No topic has “${query}”`;
  put(byId("found"), html("h2", {}, heading),
    !entries.length && !named.length && note("The model leaves out stop words, numbers and rare words. ",
      index.length < data.vocabulary && `This page holds ${thousands(index.length)} of its ${thousands(data.vocabulary)} words.`),
    html("div", { class: "hits" },
      [...parts].map(([id, part]) => topicLink(topics[id], html("b", {}, percent(part, 0)))),
      named.slice(0, SUGGESTIONS).map((topic) => topicLink(topic))),
    others.length > 0 && html("p", { class: "others small" }, html("span", { class: "muted" }, "Also"), others.map(({ word }) => wordLink(word))),
    senses && [html("h3", {}, `Senses of “${senses.word}”`), senseCards(senses)],
    data.senses && whole && !senses && note(`For its senses, make the report with --senses ${whole.word}.`));
  named.forEach((topic) => parts.set(topic.topic, 0));
  return parts.size ? parts : null;
}
