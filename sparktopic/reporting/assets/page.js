// Choosing a view and a topic, and the events that do so.

const list = byId("list");
const rowOf = new Map([...list.children].map((row) => [topics[row.dataset.topic], row]));
const undrawn = { groups: drawGroups, senses: drawSenses };
const ORDERS = {
  share: (topic) => -topic.share,
  topic: (topic) => topic.topic,
  coherence: (topic) => -topic.coherence,
  flags: (topic) => -topic.flags.length,
};

function showView(name) {
  undrawn[name]?.();
  delete undrawn[name];
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== name;
  for (const tab of document.querySelectorAll("nav button")) tab.setAttribute("aria-current", tab.dataset.view === name);
  markTopics();
}

function markTopics() {
  const { topic, matches } = state;
  for (const node of document.querySelectorAll("[data-topic]")) {
    const id = Number(node.dataset.topic);
    node.classList.toggle("chosen", id === topic.topic);
    node.classList.toggle("faded", matches !== null && !matches.has(id));
  }
  for (const [each, row] of rowOf) {
    row.tabIndex = each === topic ? 0 : -1;
    row.setAttribute("aria-current", each === topic);
  }
  const dashes = topics.some(({ flags }) => flags.length) ? " Dashed is flagged." : "";
  put(byId("map-caption"), matches ? "Topics that do not match the search are faded." : `Neighbours use similar words. Area is share.${dashes}`);
}

function selectTopic(topic) {
  state.topic = topic;
  drawTopic();
  markTopics();
  const row = rowOf.get(topic);
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
  // The address names the topic, so that a link can. A notebook's frame has no address.
  if (location.protocol !== "about:") history.replaceState(null, "", `#topic=${topic.topic}`);
}

/** Select a topic, and bring its panel into sight. */
function openTopic(topic) {
  showView("topics");
  selectTopic(topic);
  const { top } = byId("topic").getBoundingClientRect();
  if (top < 0 || top > 0.7 * innerHeight) byId("topic").scrollIntoView({ block: "start" });
  if (!document.activeElement.offsetParent) byId("topic").focus({ preventScroll: true });
}

function neighbourInList(by) {
  const rows = [...list.children];
  const place = (rows.indexOf(rowOf.get(state.topic)) + by + rows.length) % rows.length;
  return topics[rows[place].dataset.topic];
}

function sortList() {
  const key = ORDERS[byId("order").value];
  const part = (topic) => state.matches?.get(topic.topic) ?? -1;
  put(list, [...byShare].sort((a, b) => part(b) - part(a) || key(a) - key(b)).map((topic) => rowOf.get(topic)));
  list.scrollTop = 0;
}

function search() {
  state.matches = drawSearch(byId("search").value.trim());
  sortList();
  markTopics();
}

function searchFor(word) {
  byId("search").value = word;
  search();
  if (word) byId("finder").scrollIntoView({ block: "nearest" });
}

function followAddress() {
  const topic = topics[location.hash.match(/^#topic=(\d+)$/)?.[1]];
  showView("topics");
  if (topic) selectTopic(topic);
  else drawTopic();
}

for (const tab of document.querySelectorAll("nav button")) tab.addEventListener("click", () => showView(tab.dataset.view));
for (const [topic, row] of rowOf) row.addEventListener("click", () => openTopic(topic));
byId("order").addEventListener("change", sortList);
byId("relevance").addEventListener("input", drawWords);
byId("search").addEventListener("input", search);
byId("search").addEventListener("keydown", ({ key }) => {
  if (key === "Enter" && state.matches) openTopic(topics[[...state.matches.keys()][0]]);
});
list.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  selectTopic(neighbourInList(by));
  rowOf.get(state.topic).focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") searchFor("");
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});
addEventListener("hashchange", followAddress);

document.body.classList.add("live");
drawMap();
followAddress();
