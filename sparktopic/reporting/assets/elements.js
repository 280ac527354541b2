"use strict";
// The page's data and state, and building elements. Strings only ever become text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { topics, groups } = data;
const byShare = [...topics].sort((a, b) => b.share - a.share);
// `matches` maps a topic's id to its part of the word that was searched for.
const state = { topic: byShare.find(({ flags }) => !flags.length) ?? byShare[0], matches: null };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (name === "style") Object.entries(value).forEach((pair) => node.style.setProperty(...pair));
    else node.setAttribute(name, value);
  }
  return put(node, children);
}

/** Replace the content of `node`. Nested lists are flattened, and what is falsy is left out. */
function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const thousands = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const note = (...text) => html("p", { class: "muted small" }, text);
const badge = (topic) => html("span", { class: `id family-${topic.family}` }, `${topic.topic}`);

/** Lower case without accents, to compare words by. */
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

function topicLink(topic, ...more) {
  const attributes = { class: "link", title: topic.label, onclick: () => openTopic(topic) };
  return html("button", attributes, badge(topic), html("span", { class: "line", dir: "auto" }, topic.label), more);
}

const wordLink = (word) => html("button", { class: "word line", dir: "auto", onclick: () => searchFor(word) }, word);
