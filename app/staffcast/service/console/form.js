// The form for one employee, drawn from a model's inputs.

import { byId, element, fill, title } from "./view.js";

const ID = { name: "employee_id", header: "Employee ID", kind: "id" };
const BLANK = ["", "Not known"];
const LEVELS = ["Very poor", "Poor", "Middle", "Good", "Very good"];

let model;
const controls = new Map();

export function drawForm(chosen) {
  model = chosen;
  controls.clear();
  const groups = Map.groupBy([ID, ...model.inputs], (input) => input.group ?? "");
  const sets = [...groups].map(([group, inputs]) =>
    element("fieldset", group && element("legend", title(group)), inputs.map(drawInput)),
  );
  fill(byId("inputs"), sets);
  showProblem(null);
}

/** What was typed goes as text, so it means what it would mean in a file. */
export function readForm() {
  const entries = [...controls].map(([name, control]) => {
    const example = model.example[name];
    return [name, control.value === String(example) ? example : control.value.trim() || null];
  });
  return Object.fromEntries(entries);
}

/** Put each error beside its field, and return the first such control. Null clears them. */
export function showProblem(problem) {
  const errors = new Map(problem?.errors.map(({ field, message }) => [field.split(".").pop(), message]));
  for (const [name, control] of controls) {
    control.setAttribute("aria-invalid", errors.has(name));
    const message = errors.get(name) ?? "";
    byId(`error-${name}`).textContent = message.charAt(0).toUpperCase() + message.slice(1);
  }
  const first = [...controls].find(([name]) => errors.has(name))?.[1];
  byId("record-error").textContent = first ? "Correct the marked fields." : (problem?.message ?? "");
  return first;
}

export function markChanged(names) {
  for (const [name, control] of controls) control.classList.toggle("changed", names.includes(name));
}

function drawInput(input) {
  const { name } = input;
  const choices = choicesOf(input);
  const attributes = { id: `input-${name}`, "aria-describedby": `hint-${name} error-${name}` };
  const control = choices
    ? element("select", attributes, choices.map(([value, text]) => element("option", { value }, text)))
    : element("input", attributes);
  control.value = exampleOf(input);
  controls.set(name, control);
  return element(
    "div.field",
    element("label", { for: control.id }, title(input.header)),
    control,
    element("p.hint", { id: `hint-${name}` }, hintOf(input)),
    element("p.error", { id: `error-${name}` }),
  );
}

function exampleOf(input) {
  const value = String(model.example[input.name] ?? "");
  if (input.kind !== "flag" || !value) return value;
  return /^(1|true|yes)$/i.test(value) ? "yes" : "no";
}

function choicesOf(input) {
  if (input.kind === "flag") return [["yes", "Yes"], ["no", "No"], BLANK];
  if (input.kind === "category") {
    return [...input.categories.map((text) => [text, text]), ["(something else)", "Something else"], BLANK];
  }
  if (input.kind !== "rating") return false;
  const words = input.words.length ? input.words.map(([word]) => title(word)) : LEVELS;
  const [low, high] = input.scale ?? [1, 5];
  if (low !== 1 || high !== words.length) return false;
  const levels = words.map((word, index) => [index + 1, `${index + 1} · ${word}`]);
  return input.takes_blanks ? [...levels, BLANK] : levels;
}

function hintOf({ kind, scale, low, high, percent }) {
  if (kind === "id") return "Optional; kept in the log";
  if (kind === "tenure") return "Years, or a date: 2021-03-31";
  if (scale) return `From ${scale[0]} to ${scale[1]}`;
  const format = new Intl.NumberFormat("en", { style: percent ? "percent" : "decimal", useGrouping: "min2" });
  return kind === "number" && `About ${format.format(low)} to ${format.format(high)}`;
}
