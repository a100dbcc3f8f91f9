// Numbers, headers and the API's messages, as a reader would say them.

export const count = (number, digits = 0) =>
  number.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const countOf = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

export const day = (iso) => new Date(iso).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** Never "0%" or "100%": no model is that sure. */
export function percent(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : `${Math.round(100 * share)}%`;
}

export function points(effect) {
  const size = count(100 * Math.abs(effect), 1);
  return size === "0.0" ? size : `${effect > 0 ? "+" : "−"}${size}`;
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `YearsInRole` and `years_in_role` get spaces, so that a line can break between the words. */
export const title = (header) => capital(header.replaceAll("_", " ").replace(/(?<=\p{L}\p{Ll})(?=\p{Lu})/gu, " "));

/** The model sees time served, whatever the column that it came from is called. */
export const labelOf = (input) => (input.kind === "tenure" ? "Tenure" : title(input.header));

export const inputNamed = (model, name) => model.inputs.find((input) => input.name === name);

/** An input's value, as it was sent or as the model read it. */
export function valueOf(input, value) {
  if (value === null) return "not known";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number" || input.kind === "category") return String(value);
  if (input.kind === "flag") return valueOf(input, Boolean(value));
  const style = input.percent ? "percent" : "decimal";
  const number = value.toLocaleString("en", { style, useGrouping: "min2", maximumFractionDigits: 2 });
  return input.kind === "tenure" ? `${number} ${value === 1 ? "year" : "years"}` : number;
}

/** The input that a warning is about: the API begins such a warning with its name. */
export const subjectOf = (model, warning) => inputNamed(model, warning.split(" ", 1)[0]);

export function plainWarning(model, warning) {
  const input = subjectOf(model, warning);
  return input ? labelOf(input) + warning.slice(input.name.length) : warning;
}

/** One of a problem's `errors`. A what-if puts its scenario's number before the field. */
export function plainError(model, { field, message }) {
  const name = field.split(".").pop();
  const input = inputNamed(model, name);
  return `${input ? labelOf(input) : title(name)}: ${message}.`;
}

/** What must stand beside every score from this model. */
export function cautionsOf({ warnings, advice }) {
  return advice?.fit_for === "teams" ? [...warnings, `${advice.headline}, going by how this model did in its test.`] : warnings;
}

/** The longest horizon first, as [value, text] pairs. A model without dates has none. */
export function horizonsOf({ horizon_months }) {
  const months = Array.from({ length: horizon_months ?? 0 }, (_, at) => horizon_months - at);
  return months.map((each) => [`${each}m`, countOf(each, "month")]);
}

export const OPTION_LABELS = { id: "Id column", "as-of": "As of", blank: "Word for an empty cell", encoding: "Encoding", sheet: "Sheet" };
const OPTION = /--(id|as-of|blank|encoding|sheet)\b(?: [A-Z]{3,}\b)?(?: \(in a request[^)]*\))?/g;

/** The service's messages name the command line's options, where this page has controls. */
export const inThisPagesTerms = (message) => message.replace(OPTION, (_, name) => `“${OPTION_LABELS[name]}”`);
