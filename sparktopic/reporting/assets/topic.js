// The panel about one topic.

const MARKED_WORDS = 20;

function explanation(flag) {
  const [, original] = flag.match(/^duplicate of (\d+)$/) ?? [];
  if (original) return [html("b", {}, "Duplicate."), " It has much the same words or documents as ", topicLink(topics[original])];
  if (flag === "unused") return [html("b", {}, "Unused."), " Almost no text is about it, so fewer topics may do."];
  if (flag === "junk: incoherent") return [html("b", {}, "Likely junk."), " Its top words seldom occur in the same documents."];
  if (flag === "junk: general words") return [html("b", {}, "Likely junk."), " Most documents have some of it, and its words are much like the whole corpus's."];
  return flag;
}

function drawWords() {
  const { words, ranks } = state.topic;
  const weight = byId("relevance").valueAsNumber;
  const rows = ranks[Math.round(weight * (ranks.length - 1))].map((rank) => words[rank]);
  const top = Math.max(...rows.map(([, , all]) => all), 0.1);
  byId("lambda").value = `λ = ${weight.toFixed(1)}`;
  put(byId("words"), html("div", { class: "bars" }, rows.map(([word, own, all]) =>
    html("div", { title: `${word}: ${thousands(own)} of its ${thousands(all)} uses` },
      wordLink(word), bar(own / top, all / top), html("span", { class: "figure" }, thousands(Math.round(own)))))));
}

/** `text` with the words that are among `entries` of the index marked. */
function marked(text, entries) {
  return text.split(/([\p{L}\p{M}]+)/u).map((piece, place) =>
    place % 2 && entries.has(entryOf(folded(piece))) ? html("mark", {}, piece) : piece);
}

function drawDocuments({ documents, words, ranks }) {
  if (!data.with_documents) return;
  const top = ranks[Math.floor(ranks.length / 2)].slice(0, MARKED_WORDS);
  const entries = new Set(top.map((rank) => entryOf(folded(words[rank][0]))).filter(Boolean));
  put(byId("documents"), html("h3", {}, "Most typical documents"),
    !documents.length && note("No document gives this topic a tenth of its words."),
    documents.map(({ id, title, excerpt, share }) =>
      html("div", { class: "document" },
        html("div", { class: "heading" },
          html("b", { dir: "auto" }, title),
          html("span", { class: "muted small" }, `${percent(share, 0)} this topic`, id && [" · ", html("bdi", {}, `id ${id}`)])),
        html("p", { dir: "auto" }, marked(excerpt, entries)))));
}

function drawTopic() {
  const { topic } = state;
  const fact = (value, name) => html("div", {}, html("b", {}, value), html("span", { class: "muted small" }, name));
  const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);
  const step = (by, name, sign) => html("button", { class: "step", id: `${name}-topic`, "aria-label": `${name} topic`, onclick: () => {
    selectTopic(neighbourInList(by));
    byId(`${name}-topic`).focus();
  } }, sign);
  byId("topic").className = `card family-${topic.family}`;
  put(byId("topic-head"),
    html("div", { class: "heading" },
      html("h2", {}, badge(topic), html("span", { dir: "auto" }, topic.label)),
      html("span", { class: "steps" }, step(-1, "previous", "‹"), step(1, "next", "›"))),
    html("div", { class: "facts" },
      fact(percent(topic.share), "of all words"),
      fact(thousands(topic.main_in), topic.main_in === 1 ? "document's main topic" : "documents' main topic"),
      fact(topic.coherence.toFixed(2).replace("-", "−"), "coherence (NPMI)")),
    topic.flags.map((flag) => html("p", { class: "notice" }, explanation(flag))));
  put(byId("topic-side"),
    topic.sets.length > 0 && section("Word sets",
      html("div", { class: "chips" }, topic.sets.map((set) => html("span", { class: "chip", dir: "auto" }, set.join(" + "))))),
    groups && (groups.kind === "time"
      ? section(`Share by ${groups.period}`, timeline(topic))
      : section(`Share by ${groups.column}`, groupBars(topic))),
    topic.similar.length > 0 && section("Nearest topics", html("div", { class: "stack" }, topic.similar.map((id) => topicLink(topics[id])))));
  drawWords();
  drawDocuments(topic);
}
