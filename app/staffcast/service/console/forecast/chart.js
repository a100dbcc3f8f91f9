// A forecast, as a table whose middle column is the chart.

import { element, mark, notices, table, track } from "../dom.js";
import { count, countOf, day, inThisPagesTerms, percent, title } from "../words.js";

const MOST_POOLED_NAMES = 20;

export function chart(forecast) {
  const { overall, confidence, withheld, warnings, horizon, as_of, group_by } = forecast;
  const rows = namedRows(forecast);
  const reach = rows.reduce((most, [, { interval, people }]) => Math.max(most, interval[1] / people), 0);
  const likely = `${Math.round(100 * confidence)}% interval`;
  const when = horizon === "none" ? "" : ` within ${horizon} of ${day(as_of)}`;
  const grouping = [group_by ?? "Group"].flat().map(title).join(" and ");
  const stars = overall.high_performers;
  return [
    element("p.headline", element("strong", count(overall.expected_leavers)), `of ${count(overall.people)} people (${percent(overall.expected_share)})${when}`),
    element("p", `The ${likely} is ${range(overall)}.`, stars && ` Likely high performers at high risk: ${count(stars.at_high_risk)} of the ${count(stars.rated)} people with ratings.`),
    notices(warnings.map(plainly)),
    table("chart", [grouping, "People", "Share expected to leave", "Leavers", likely], rows.map((row) => drawRow(...row, reach))),
    element("p.hint", `Each bar is the expected share, and its line is the ${likely}. `, withheld && aboutPool(withheld)),
  ];
}

/** A warning may begin with an input's name. */
const plainly = (warning) => inThisPagesTerms(warning).replace(/^\S+/, title);

function namedRows({ overall, groups, withheld }) {
  const pool = withheld ? [[`${countOf(withheld.groups, "group")}, pooled`, withheld]] : [];
  return [["Everyone", overall], ...groups.map((group) => [group.group ?? "(blank)", group]), ...pool];
}

function aboutPool({ names }) {
  const named = names.length ? ` The pool includes ${names.slice(0, MOST_POOLED_NAMES).join("; ")}.` : "";
  return `Small groups are pooled, so that no figure covers fewer than five people.${named}`;
}

const range = ({ interval }) => interval.map((end) => count(end)).join(" to ");

function drawRow(name, figures, reach) {
  const [expected, low, high] = [figures.expected_leavers, ...figures.interval].map((n) => n / figures.people / reach);
  const bar = track(mark("share", 0, expected), mark("interval", low, high));
  return element(
    "tr",
    element("th", { scope: "row" }, name),
    element("td", count(figures.people)),
    element("td", element("div.measure", element("span.number", percent(figures.expected_share)), bar)),
    element("td", count(figures.expected_leavers, 1)),
    element("td", range(figures)),
  );
}
