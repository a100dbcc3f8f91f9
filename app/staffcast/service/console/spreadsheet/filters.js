// Narrowing the list: a search, a band, and a value for each column that has few enough.

import { element, fill, labelled, select } from "../dom.js";
import { title } from "../words.js";
import { cellOf, folded } from "./rows.js";

const MOST_CHOICES = 2000;
const ALL = ["", "All"];
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export class Filters {
  #rows;
  #search = element("input", { type: "search", placeholder: "Name, id or any column shown", autocomplete: "off" });
  #band = select([ALL, ["high", "High"], ["medium", "Medium"], ["low", "Low"]]);
  #order = select([["", "Highest first"], ["rising", "Lowest first"]]);
  #byColumn = new Map();
  #columnFields = element("div.contents");
  #texts; // what is searched, for each person

  constructor(rows, oninput) {
    this.#rows = rows;
    this.node = element(
      "div.filters",
      { role: "search", oninput },
      labelled("Search", this.#search),
      this.#columnFields,
      labelled("Band", this.#band),
      labelled("Order", this.#order),
    );
    this.followColumns();
  }

  /** A column that is still shown keeps its filter. */
  followColumns() {
    const { shown, people } = this.#rows;
    const filtered = shown.filter(({ holds }) => holds !== "name");
    const controls = filtered.map((column) => [column, this.#byColumn.get(column) ?? valueSelect(people, column)]);
    this.#byColumn = new Map(controls.filter(([, control]) => control));
    this.#texts = people.map((person) => folded([person.employee_id, ...shown.map((column) => cellOf(person, column))].join(" ")));
    fill(this.#columnFields, [...this.#byColumn].map(([{ name }, control]) => labelled(title(name), control)));
  }

  matching() {
    const words = folded(this.#search.value).split(/[\s,]+/).filter(Boolean);
    const band = this.#band.value;
    const values = [...this.#byColumn].map(([column, { value }]) => [column, value]).filter(([, value]) => value);
    const found = this.#rows.people.filter(
      (person, at) =>
        (!band || person.band === band) &&
        values.every(([column, value]) => choiceOf(person, column).toLowerCase() === value) &&
        words.every((word) => this.#texts[at].includes(word)),
    );
    return this.#order.value ? found.reverse() : found;
  }
}

const choiceOf = (person, column) => cellOf(person, column) || "(blank)";

/** `Sales` and `SALES` are one choice. */
function valueSelect(people, column) {
  const spellings = new Set(people.map((person) => choiceOf(person, column)));
  if (spellings.size > MOST_CHOICES) return null;
  return select([ALL, ...new Map([...spellings].sort(inOrder).map((text) => [text.toLowerCase(), text]))]);
}
