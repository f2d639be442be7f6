"use strict";

const SVG_TAGS = new Set(["svg", "g", "line", "polyline", "circle", "text", "title"]);

/** An element. Strings among `children` become text nodes, never markup; `onX` attributes are listeners. */
function element(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * Whether `texts` hold every word of a search. A word in quotes must be a whole one of `names`, and one after a
 * minus must be absent.
 */
function searchFor(query) {
  const terms = [...query.toLowerCase().matchAll(/(-?)(?:"([^"]*)"?|(\S+))/g)];
  return (texts, names) => {
    const text = texts.join(" ").toLowerCase();
    const holds = (whole, part) => (part ? text.includes(part) : names.some((name) => name?.toLowerCase() === whole));
    return terms.every(([, minus, whole, part]) => holds(whole, part) !== Boolean(minus));
  };
}

/** `/` goes to the search field, and selects its text so that typing replaces it. */
function focusOnSlash(field) {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === field) return;
    field.focus();
    field.select();
    event.preventDefault();
  });
}

/** Three significant digits. */
function figure(value) {
  return typeof value === "number" ? String(Math.abs(value) >= 1000 ? Math.round(value) : +value.toPrecision(3)) : "–";
}

function spell(value) {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
