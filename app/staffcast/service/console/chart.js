// The forecast, as a table whose middle column is the chart.

import { byId, count, element, fill, mark, notices, percent, table, title, track } from "./view.js";

export function drawChart(model, forecast) {
  const { overall, confidence, withheld, warnings, horizon } = forecast;
  const rows = named(forecast);
  const reach = rows.reduce((most, [, { interval, people }]) => Math.max(most, interval[1] / people), 0);
  const likely = `${Math.round(100 * confidence)}% interval`;
  const when = horizon === "none" ? "" : ` within ${horizon}`;
  const stars = overall.high_performers;
  fill(
    byId("chart"),
    element("p.headline", element("strong", count(overall.expected_leavers)), `of ${count(overall.people)} people${when} (${percent(overall.expected_share)})`),
    element("p", `The ${likely} is ${range(overall)}.`, stars && ` Likely high performers at high risk: ${count(stars.at_high_risk)} of the ${count(stars.rated)} people with ratings.`),
    table("chart", [title(forecast.group_by ?? "Group"), "People", "Share expected to leave", "Leavers", likely], rows.map((row) => drawRow(...row, reach))),
    element("p.hint", `Each bar is the expected share, and its line is the ${likely}.`, withheld && " Small groups are pooled, so that no figure covers fewer than five people."),
    notices(warnings.filter((text) => !model.warnings.includes(text))),
  );
}

export function forecastRows(forecast) {
  return named(forecast).map(([group, figures]) => ({
    group,
    people: figures.people,
    expected_leavers: figures.expected_leavers,
    expected_share: figures.expected_share,
    interval_low: figures.interval[0],
    interval_high: figures.interval[1],
    high_performers_at_high_risk: figures.high_performers?.at_high_risk,
    horizon: forecast.horizon,
    model_version: forecast.model.version,
    warnings: forecast.warnings.join(" "),
  }));
}

function named({ overall, groups, withheld }) {
  const pool = withheld ? [[`${count(withheld.groups)} groups, pooled`, withheld]] : [];
  return [["Everyone", overall], ...groups.map((group) => [group.group ?? "(blank)", group]), ...pool];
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
