// Building the page. Text only ever goes in as text, so a cell holding markup stays a cell.

let lastId = 0;

export const byId = (id) => document.getElementById(id);
export const newId = () => `id-${++lastId}`;

/** element("td.number", {title: "...", onclick}, "text", child). The attributes may be left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

/** Replace a node's children. Arrays are flattened, and empty values dropped. */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
}

export const button = (text, onclick, kind = "quiet") => element(`button.${kind}`, { type: "button", onclick }, text);

/** `choices` are [value, text] pairs. */
export const options = (choices) => choices.map(([value, text]) => element("option", { value }, text));
export const select = (choices) => element("select", options(choices));

export function labelled(text, control, ...notes) {
  control.id = newId();
  return element("div.field", element("label", { for: control.id }, text), control, notes);
}

export function table(kind, headers, rows) {
  const head = element("tr", headers.map((text) => element("th", { scope: "col" }, text)));
  return element(`table.${kind}`, element("thead", head), element("tbody", rows));
}

export const notices = (texts) => texts.length > 0 && element("div.notice", texts.map((text) => element("p", text)));
export const alertLine = () => element("p.error", { role: "alert" });

/** A row of radio buttons, of which the first is chosen. */
export function switcher(legend, labels, onchange) {
  const name = newId();
  const radios = labels.map((value) => element("input", { type: "radio", name, value }));
  radios[0].checked = true;
  const node = element("fieldset.switch", { onchange }, element("legend", legend), radios.map((radio) => element("label", radio, radio.value)));
  return { node, chosen: () => radios.find((radio) => radio.checked).value };
}

/** Scroll to `start`, unless everything from there to `end` can be seen already. */
export function reveal(start, end = start) {
  const isInView = start.getBoundingClientRect().top >= 0 && end.getBoundingClientRect().bottom <= innerHeight;
  if (!isInView) start.scrollIntoView({ block: "start" });
}

/** A mark that covers the stretch between two fractions of its track. */
export function mark(kind, from, to) {
  const node = element(`span.mark.${kind}`);
  node.style.left = `${100 * Math.min(from, to)}%`;
  node.style.width = `${100 * Math.abs(to - from)}%`;
  return node;
}

export const track = (...marks) => element("span.track", { "aria-hidden": "true" }, marks);
