// The map, and the charts of shares by group and over time.

const MOST_LABELS = 48;
const MARGIN = 12;
const GROUPS_IN_TOPIC = 7;
// A share of so few documents is mostly noise, and does not set a chart's scale.
const FEW_DOCUMENTS = 5;

/** A bar as long as `part`, over a pale one as long as `whole`; both are fractions of its room. */
function bar(part, whole = 0) {
  const width = (value) => ({ width: percent(Math.min(value, 1), 2) });
  return html("span", { class: "bar" }, html("i", { class: "all", style: width(whole) }), html("i", { style: width(part) }));
}

/** A topic's circle, with its number and, if there are few topics, the start of its label. */
function spot(topic) {
  const [x, y, r] = topic.circle;
  const name = [...topic.label.split(",")[0]];
  const short = name.length > 12 ? `${name.slice(0, 11).join("")}…` : name.join("");
  const labelled = topics.length <= MOST_LABELS;
  const size = labelled ? Math.max(11, Math.min(17, r / 2.3, (2.9 * r) / short.length)) : 0;
  const digits = Math.min(Math.max(size, 13), (2.9 * r) / Math.max(2.4, `${topic.topic}`.length + 0.6));
  const inside = labelled && r > 17;
  const attributes = {
    class: `spot family-${topic.family}${topic.flags.length ? " flagged" : ""}`,
    "data-topic": topic.topic,
    transform: `translate(${x} ${y})`,
    onclick: () => openTopic(topic),
  };
  const fits = inside && 0.6 * size * short.length < 1.9 * r;
  return svg("g", attributes,
    svg("title", {}, `${topic.topic}: ${topic.label} (${percent(topic.share)})`),
    svg("circle", { r }),
    svg("text", { class: "number", y: inside ? -0.6 * size : 0, "font-size": digits }, `${topic.topic}`),
    labelled && svg("text", { class: fits ? "" : "outside", y: inside ? 0.6 * size : r + 8, "font-size": size }, short));
}

function drawMap() {
  const edge = (axis, side) => side * (MARGIN + Math.max(...topics.map(({ circle }) => side * circle[axis] + circle[2])));
  const [left, top] = [edge(0, -1), edge(1, -1)];
  const viewBox = [left, top, edge(0, 1) - left, edge(1, 1) - top].join(" ");
  const label = "Map of the topics. The list of topics has the same content.";
  put(byId("map"), svg("svg", { viewBox, role: "img", "aria-label": label }, byShare.map(spot)));
}

const groupTip = (topic, group) =>
  `${groups.names[group]}: ${percent(groups.shares[topic.topic][group])} of ${counted(groups.sizes[group], "document")}`;

/** A topic's share in each period, as columns, so that a period with no document is a gap. */
function timeline(topic) {
  const shares = groups.shares[topic.topic].slice(0, groups.named);
  const solid = shares.filter((_, group) => groups.sizes[group] >= FEW_DOCUMENTS);
  const top = Math.max(...(solid.length > shares.length / 2 ? solid : shares), topic.mean, 0.001);
  const peak = shares.indexOf(Math.max(...shares));
  const readout = html("span", {});
  const columns = shares.map((share, group) => {
    const size = groups.sizes[group];
    const column = html("i", { class: size < FEW_DOCUMENTS ? "few" : "", style: { height: percent(Math.min(share / top, 1)) } });
    const onpointerenter = () => put(readout, size ? groupTip(topic, group) : `${groups.names[group]}: no documents`);
    return html("span", { onpointerenter, onpointerleave: ({ pointerType }) => pointerType === "mouse" && put(readout) }, column);
  });
  return html("div", { class: `timeline family-${topic.family} small muted` },
    html("div", { class: "ends" }, html("span", {}, percent(top)), readout),
    html("div", { class: "columns", role: "img", "aria-label": `Highest in ${groupTip(topic, peak)}` },
      columns, html("hr", { style: { bottom: percent(topic.mean / top) } })),
    html("div", { class: "ends" }, html("span", {}, groups.names[0]), html("span", {}, groups.names[groups.named - 1])));
}

/** Bars for the groups in which a topic is largest or, for numbers, for all in their order. */
function groupBars(topic) {
  const shares = groups.shares[topic.topic];
  let order = [...shares.keys()];
  if (groups.kind === "category") order = order.sort((a, b) => shares[b] - shares[a]).slice(0, GROUPS_IN_TOPIC);
  const top = Math.max(...shares, 0.001);
  return html("div", { class: "bars" }, order.map((group) =>
    html("div", { title: groupTip(topic, group) },
      html("span", { class: "line", dir: "auto" }, groups.names[group]),
      bar(shares[group] / top),
      html("span", { class: "figure" }, percent(shares[group], 0)))));
}

function heatmap() {
  const heads = groups.names.map((name, group) =>
    html("th", { scope: "col", title: `${name}: ${counted(groups.sizes[group], "document")}` }, html("span", { class: "line" }, name)));
  const sizes = groups.sizes.map((size) =>
    html("td", {}, size.toLocaleString("en", { notation: "compact" })));
  const top = groups.shares.reduce((most, shares) => Math.max(most, ...shares), 0.001);
  const rows = byShare.map((topic) =>
    html("tr", { "data-topic": topic.topic },
      html("th", { scope: "row" }, topicLink(topic)),
      groups.shares[topic.topic].map((share, group) => {
        const heat = (share / top) ** 0.7;
        const attributes = { class: heat > 0.7 ? "cell hot" : "cell", title: groupTip(topic, group), style: { "--heat": heat.toFixed(3) } };
        return html("td", attributes, share >= 0.01 && (100 * share).toFixed(0));
      })));
  return html("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": "Shares by group" },
    html("table", { class: "heatmap" },
      html("thead", {}, html("tr", {}, html("td", {}), heads)),
      html("tbody", {}, html("tr", { class: "muted sizes" }, html("th", { scope: "row" }, "Documents"), sizes), rows)));
}

function drawGroups() {
  const notice = groups.note && html("p", { class: "notice" }, groups.note);
  if (groups.kind !== "time") {
    put(byId("groups"), html("h2", {}, `Topics by ${groups.column}`), notice,
      note("The percentage of a group's average document that is about each topic. A column adds up to 100; blank is under 1."),
      heatmap());
    return;
  }
  const undated = groups.sizes.slice(groups.named).reduce((sum, size) => sum + size, 0);
  put(byId("groups"), html("h2", {}, `Topics over time, by ${groups.period}`),
    note(`Each topic's part of the average document, by “${groups.column}”. Every chart has its own scale, and a dashed line at the topic's mean. `,
      `Pale columns have under ${FEW_DOCUMENTS} documents. `,
      undated > 0 && `Left out, for a date that is missing, unreadable or far from the rest: ${counted(undated, "document")}.`),
    html("div", { class: "multiples" }, byShare.map((topic) =>
      html("div", { "data-topic": topic.topic }, topicLink(topic), timeline(topic)))));
}
