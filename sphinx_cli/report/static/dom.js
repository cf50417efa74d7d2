// Builds pages from nodes and text nodes, never from markup, so that a bot's words stay words.
"use strict";

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Returns the nodes of a message, with the parts between backticks set as code.
const withCode = (message) => message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));

// Returns the nodes of a sentence, in which a name that runs from right to left cannot reorder the rest.
function withNames(text, names) {
  const choices = names.filter((name) => /[^\p{ASCII}]/u.test(name)).sort((a, b) => b.length - a.length);
  if (!choices.length) return [text];
  const pattern = new RegExp(`(${choices.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`);
  return text.split(pattern).map((part, index) => (index % 2 ? html("bdi", {}, part) : part));
}

// Returns a link to a bot's page, or only its name if it has none.
const botLink = ({ name, page }) => html(page ? "a" : "span", page ? { href: page } : {}, html("bdi", {}, name));

const byId = (id) => document.getElementById(id);

// What a page shows is kept after the # of its address, so that a link brings it back.
const addressed = () => new URLSearchParams(location.hash.slice(1));

function setAddress(values) {
  const pairs = Object.entries(values).filter(([, value]) => value !== "");
  try {
    history.replaceState(null, "", `#${new URLSearchParams(pairs)}`);
  } catch {
    // Some browsers refuse many changes in a short time. The address then lags, which does no harm.
  }
}

const { root: ROOT, edition: EDITION } = document.documentElement.dataset;

// Runs a script of data. A web host may let browsers keep a file for days, so each request has a new address.
function loadData(path, onMissing = () => {}) {
  const script = html("script", { src: ROOT + path + (location.protocol === "file:" ? "" : `?t=${Date.now()}`) });
  script.addEventListener("load", () => script.remove());
  script.addEventListener("error", () => {
    script.remove();
    onMissing();
  });
  document.head.append(script);
}

// Called by edition.js. A page of an earlier report came from the browser's cache, and one reload replaces it.
function requireEdition(current) {
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (current !== EDITION && !reloaded) location.reload();
}

if (EDITION && location.protocol !== "file:") loadData("edition.js");
