// A file's results, with the columns that the user has chosen to see beside them.

import { count, countOf } from "../words.js";

const MOST_NAME_COLUMNS = 3;

/** The names, the team and the manager, going by the service's reading of the headers. */
export function usualColumns(columns) {
  const holding = (kind) => columns.filter(({ holds }) => holds === kind).map(({ name }) => name);
  return [...holding("name").slice(0, MOST_NAME_COLUMNS), ...holding("team").slice(0, 1), ...holding("manager").slice(0, 1)];
}

/** Text as it is compared: `José` is found by `jose`. */
export const folded = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();

export class ScoredRows {
  #results;
  #shown;

  /** `warnings` are those that hold for everyone. */
  constructor(results, columns, shown, warnings) {
    this.#results = results;
    this.#shown = new Set(shown);
    this.columns = columns;
    this.warnings = warnings;
    this.unscored = results.filter((result) => !result.prediction_id);
    this.people = oneRowEach(results).sort((a, b) => b.probability - a.probability);
  }

  get summary() {
    const unread = this.unscored.filter((result) => result.error).length;
    const passedOver = this.unscored.length - unread;
    const parts = [
      `${countOf(this.people.length, "person", "people")} scored`,
      passedOver && `${countOf(passedOver, "row")} passed over`,
      unread && `${count(unread)} could not be read`,
    ];
    return `${parts.filter(Boolean).join(", ")}.`;
  }

  /** The chosen columns, in the file's order. */
  get shown() {
    return this.columns.filter(({ name }) => this.#shown.has(name));
  }

  /** `kept` is from an inspection: for each chosen column, a cell a row. */
  show(kept) {
    const columns = Object.entries(kept);
    this.#shown = new Set(Object.keys(kept));
    for (const [at, result] of this.#results.entries()) {
      result.kept = Object.fromEntries(columns.map(([name, cells]) => [name, cells[at]]));
    }
  }
}

export const cellOf = (result, { name }) => String(result.kept?.[name] ?? "");

/** What a person is called on the page, and whatever else tells them from a namesake. */
export function identityOf(result, shown) {
  const name = shown.filter(({ holds }) => holds === "name").map((column) => cellOf(result, column)).join(" ").trim();
  const id = String(result.employee_id ?? `Row ${result.row}`);
  return name ? { called: name, id } : { called: id };
}

/** Someone with a row for each of their raters has one answer, on all of them. */
function oneRowEach(results) {
  const firstRows = new Map();
  for (const result of results) {
    if (result.prediction_id && !firstRows.has(result.prediction_id)) firstRows.set(result.prediction_id, result);
  }
  return [...firstRows.values()];
}
