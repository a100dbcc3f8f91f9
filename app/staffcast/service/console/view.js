// Building the page. Text only ever goes in as text, so a cell holding markup stays a cell.

export const byId = (id) => document.getElementById(id);

/** element("td.number", {title: "..."}, "text", child). The attributes may be left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  fill(node, ...children);
  return node;
}

/** Replace a node's children. Arrays are flattened, and empty values dropped. */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(2)) if (child) node.append(child);
}

/** A mark that covers the stretch between two fractions of its track. */
export function mark(kind, from, to) {
  const node = element(`span.mark.${kind}`);
  node.style.left = `${100 * Math.min(from, to)}%`;
  node.style.width = `${100 * Math.abs(to - from)}%`;
  return node;
}

export const track = (...marks) => element("span.track", { "aria-hidden": "true" }, marks);

export function table(kind, headers, rows) {
  const head = element("tr", headers.map((text) => element("th", { scope: "col" }, text)));
  return element(`table.${kind}`, element("thead", head), element("tbody", rows));
}

export const notices = (texts) => texts.length && element("div.notice", texts.map((text) => element("p", text)));

export const count = (number, digits = 0) =>
  number.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** Never "0%" or "100%": no model is that sure. */
export function percent(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`;
}

export function points(effect) {
  const size = count(100 * Math.abs(effect), 1);
  return size === "0.0" ? size : `${effect > 0 ? "+" : "−"}${size}`;
}

export function title(header) {
  const words = header.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const labelOf = (model, name) => title(model.inputs.find((input) => input.name === name).header);

/** Whether a rise in this model's score is good or bad news, as a class. */
export const tone = (model, rise) => (rise > 0 === (model.task === "performance") ? "good" : "bad");

export function band(model, name) {
  const kind = name === "medium" ? "middling" : tone(model, name === "high" ? 1 : -1);
  return element(`span.band.${kind}`, title(name));
}

export function factorName(model, { field, value }) {
  const shown = typeof value === "boolean" ? (value ? "yes" : "no") : value;
  return [labelOf(model, field), " ", shown !== null && element("span.value", `(${shown})`)];
}
