// One input of the form: its control, its hint, and what the service says about its value.

import { element, labelled, newId, select } from "../dom.js";
import { title, valueOf } from "../words.js";

const BLANK = ["", "Not known"];
const LEVELS = ["Very poor", "Poor", "Middle", "Good", "Very good"];

// In letters. Past these, a field takes a whole row.
const LONGEST_WORD = 17;
const LONGEST_TEXT = 70;

export class Field {
  #example;
  #exampleText;
  #message = element("p", { id: newId() });

  constructor(input, example = null, hint = hintOf(input)) {
    this.#example = example;
    this.#exampleText = asTyped(input, example);
    const choices = choicesOf(input);
    const isOffered = choices?.some(([value]) => String(value) === this.#exampleText);
    if (choices && !isOffered) choices.unshift([this.#exampleText, this.#exampleText]);
    const hintLine = element("p.hint", { id: newId() }, hint);

    this.name = input.name;
    this.control = choices ? select(choices) : element("input");
    this.control.value = this.#exampleText;
    this.control.setAttribute("aria-describedby", `${hintLine.id} ${this.#message.id}`);
    this.control.classList.toggle("invented", example !== null);
    this.control.addEventListener("input", () => {
      this.control.classList.remove("invented");
      this.say({}); // that was about the last value
    });

    const label = title(input.header);
    this.node = labelled(label, this.control, hintLine, this.#message);
    const hasLongWord = label.split(" ").some((word) => word.length > LONGEST_WORD);
    this.node.classList.toggle("wide", hasLongWord || label.length + hint.length > LONGEST_TEXT);
  }

  /** What was typed goes as text, so it means what it would mean in a file. */
  get value() {
    return this.control.value === this.#exampleText ? this.#example : this.control.value.trim() || null;
  }

  get isInvented() {
    return this.control.classList.contains("invented");
  }

  clear() {
    this.control.value = "";
    this.control.classList.remove("invented");
  }

  say({ error, warning }) {
    this.control.setAttribute("aria-invalid", Boolean(error));
    this.#message.className = error ? "error" : "caution";
    this.#message.textContent = error ?? warning ?? "";
  }
}

function asTyped(input, example) {
  if (example === null) return "";
  if (input.kind === "flag") return /^(1|true|yes)$/i.test(example) ? "yes" : "no";
  return input.percent ? valueOf(input, example) : String(example);
}

function choicesOf({ kind, categories, words = [], scale }) {
  if (kind === "flag") return [["yes", "Yes"], ["no", "No"], BLANK];
  if (kind === "category") return [...categories.map((text) => [text, text]), ["(something else)", "Something else"], BLANK];
  if (words.length) return [...words.map(([word]) => [word, title(word)]), BLANK];
  if (kind === "rating" && !scale) return [...LEVELS.map((word, at) => [at + 1, `${at + 1} · ${word}`]), BLANK];
  return null;
}

function hintOf(input) {
  const { kind, scale, words = [], low, high, unit } = input;
  if (kind === "tenure") return "Years served, or a date";
  if (scale && !words.length) return `From ${scale[0]} to ${scale[1]}`;
  return kind === "number" ? `About ${valueOf(input, low)} to ${valueOf(input, high)} ${unit ?? ""}`.trim() : "";
}
