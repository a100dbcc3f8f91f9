// People in order of their scores, after the rows that could not be read.

import { band, byId, count, element, factorName, fill, mark, percent, points, table, tone, track } from "./view.js";

const PAGE = 20;

export function drawRanking(model, results) {
  const numbered = results.map((result, index) => ({ ...result, record: index + 1 }));
  const failed = numbered.filter((result) => result.error);
  const ranked = numbered.filter((result) => !result.error).sort((a, b) => b.probability - a.probability);
  const unread = ({ record, error }) => element("tr", element("th", { scope: "row" }, count(record)), element("td", error));
  fill(
    byId("ranking"),
    failed.length &&
      element("details.notice", element("summary", `Rows that could not be read: ${count(failed.length)}`), paged("unread", ["Record", "Problem"], failed, unread)),
    ranked.length && paged("ranking", ["Employee", "Score", "Band", "Main reasons, in points"], ranked, (result) => drawRow(model, result)),
  );
}

/** In the file's order, so that the rows can be pasted beside it. */
export function scoreRows(results) {
  return results.map((result, index) => ({
    record: index + 1,
    employee_id: result.employee_id,
    probability: result.probability,
    band: result.band,
    horizon: result.horizon,
    reasons: result.reasons?.map((reason) => reason.text).join(" "),
    warnings: result.warnings?.join(" "),
    error: result.error,
    model_version: result.model?.version,
    prediction_id: result.prediction_id,
  }));
}

function paged(kind, headers, items, draw) {
  const shown = table(kind, headers, []);
  const [body] = shown.tBodies;
  const more = element("button.quiet", { type: "button" });
  const grow = () => {
    const from = body.rows.length;
    body.append(...items.slice(from, from + Math.min(from || PAGE, 25 * PAGE)).map(draw));
    more.textContent = `Show more (${count(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  };
  more.addEventListener("click", grow);
  grow();
  return [shown, more];
}

function drawRow(model, { employee_id, record, probability, band: name, reasons = [], warnings }) {
  const reason = (factor) =>
    element("li", { title: factor.text }, factorName(model, factor), " ", element(`span.${tone(model, factor.effect)}`, points(factor.effect)));
  const own = warnings.filter((text) => !model.warnings.includes(text));
  return element(
    "tr",
    element("th", { scope: "row" }, String(employee_id ?? `Record ${count(record)}`)),
    element("td", element("div.measure", element("span.number", percent(probability)), track(mark("share", 0, probability)))),
    element("td", band(model, name)),
    element("td", element("ul.reasons", reasons.map(reason)), own.length && element("p.hint", own.join(" "))),
  );
}
