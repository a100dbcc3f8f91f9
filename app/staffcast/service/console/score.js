// One person's score and its reasons, for the form and for a row of the list.

import { element, mark, notices, track } from "./dom.js";
import { capital, cautionsOf, day, inputNamed, labelOf, percent, plainWarning, points, title, valueOf } from "./words.js";

const FIRST_REASONS = 7;

/** Whether a rise in this model's score is good or bad news, as a class. */
export function tone(model, rise) {
  const higherIsBetter = model.task === "performance";
  return (rise > 0 ? higherIsBetter : !higherIsBetter) ? "good" : "bad";
}

export function band(model, name) {
  const kind = name === "medium" ? "middling" : tone(model, name === "high" ? 1 : -1);
  return element(`span.band.${kind}`, capital(name));
}

export function factorName(model, { field, value }) {
  const input = inputNamed(model, field);
  const isUnseen = input.kind === "category" && value === null; // or blank: a batch does not say
  return [labelOf(input), " ", !isUnseen && element("span.value", `(${valueOf(input, value)})`)];
}

/** The model's standing in a word or two, for places that have no room for its warnings. */
export function badges({ demo, has_skill, advice }) {
  const texts = [demo && "Demo model", !has_skill && "No better than chance", advice?.fit_for === "teams" && "For teams only"];
  return texts.filter(Boolean).map((text) => [element("span.badge", text), " "]);
}

/** The number, what it means, and whatever must be known before it is believed. */
export function verdict(model, { probability, band: name, horizon, warnings, override }, remark) {
  const cautions = new Set([...cautionsOf(model), ...warnings.map((text) => plainWarning(model, text))]);
  return [
    element("p.headline", element("strong", percent(probability)), band(model, name), remark),
    element("p", meaning(model, horizon)),
    notices([override && ruling(override), ...cautions].filter(Boolean)),
  ];
}

function meaning({ outcome, horizon: trained }, horizon) {
  if (horizon === "none") return `The chance that ${outcome}. The training data had no dates, so this does not say by when.`;
  if (!horizon) return `The chance that ${outcome}.`;
  return `The chance that ${outcome.replace(` within ${trained}`, "")} within ${horizon}.`;
}

function ruling({ time, band: name, prediction }) {
  const said = [name && `the band is ${name}`, prediction !== null && `the answer is ${prediction ? "yes" : "no"}`];
  return `A reviewer overrode an earlier score on ${day(time)}: ${said.filter(Boolean).join(", and ")}.`;
}

/** Every input's effect, from an explanation. */
export function allReasons(model, { probability, baseline, factors, groups = [] }) {
  const bar = barMaker(model, [...factors, ...groups]);
  const reasons = factors.map((factor) => bar(factorName(model, factor), factor));
  const rest = reasons.splice(FIRST_REASONS);
  return [
    element("div.gauge", track(mark("share", 0, probability), mark("tick", baseline, baseline))),
    element("p.hint", `The line marks the average in training, ${percent(baseline)}.`),
    element("h3", "What goes with this score"),
    element("p", factors[0].text),
    element("ul.bars", { "aria-label": "Reasons" }, reasons),
    rest.length > 0 && element("details", element("summary", `${rest.length} smaller`), element("ul.bars", rest)),
    groups.length > 1 && [
      element("h3", "By group of ratings"),
      element("ul.bars", groups.map((group) => bar(title(group.group), group))),
    ],
    element("p.hint", "Percentage points above or below that average: associations, not causes."),
  ];
}

/** The few that take a batch's result towards its band, each with its sentence. */
export function mainReasons(model, reasons) {
  const bar = barMaker(model, reasons);
  const rows = reasons.map((reason) => bar(factorName(model, reason), reason, element("span.hint", reason.text)));
  return [
    element("h3", "What goes with this score"),
    rows.length ? element("ul.bars", { "aria-label": "Reasons" }, rows) : element("p", "Nothing sets this person apart from the average."),
    element("p.hint", "The main reasons for this band, in percentage points: associations, not causes."),
  ];
}

/** Bars on one scale, which the largest effect fills. */
function barMaker(model, all) {
  const reach = Math.max(0.02, ...all.map(({ effect }) => Math.abs(effect)));
  return (name, { effect, text = "" }, note) => {
    const marks = [mark(tone(model, effect), 0.5, 0.5 + effect / reach / 2), mark("tick", 0.5, 0.5)];
    return element("li", { title: text }, element("span", name), track(marks), element("span.number", points(effect)), note);
  };
}
