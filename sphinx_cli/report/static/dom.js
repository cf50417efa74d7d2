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
