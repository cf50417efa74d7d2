// Brings a part of a page up to date without disturbing its reader.
"use strict";

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const parsed = (markup) => new DOMParser().parseFromString(markup, "text/html");

// Makes the children of `shown` equal to those of `fresh`. Nodes that can stay do, with their focus and scrolling.
function update(shown, fresh) {
  const [olds, news] = [[...shown.childNodes], [...fresh.childNodes]];
  news.forEach((node, index) => {
    const old = olds[index];
    if (!old) shown.append(node);
    else if (old.isEqualNode(node)) return;
    else if (old.nodeType !== Node.ELEMENT_NODE || old.nodeName !== node.nodeName) old.replaceWith(node);
    else {
      // Whether details are open is the reader's choice.
      for (const name of old.getAttributeNames()) if (!node.hasAttribute(name) && name !== "open") old.removeAttribute(name);
      for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      update(old, node);
    }
  });
  for (const old of olds.slice(news.length)) old.remove();
}
