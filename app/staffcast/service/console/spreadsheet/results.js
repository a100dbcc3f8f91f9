// The pages of a scored file: its people, its forecast, and the rows that have no score.

import { element, fill, switcher } from "../dom.js";
import { uploadForecastView } from "../forecast/views.js";
import { count } from "../words.js";
import { peopleView } from "./people.js";
import { unscoredView } from "./unscored.js";

export function resultsView(model, upload, rows) {
  const pages = new Map();
  if (rows.people.length) {
    const people = peopleView(model, upload, rows);
    pages.set("People", () => people);
  }
  if (rows.people.length && model.task === "attrition") {
    let forecast; // asked for when it is first opened
    pages.set("Forecast", () => (forecast ??= uploadForecastView(upload, rows.columns)));
  }
  if (rows.unscored.length) pages.set(`Not scored (${count(rows.unscored.length)})`, () => unscoredView(model, rows));

  const stage = element("div");
  const show = () => fill(stage, pages.get(tabs.chosen())());
  const tabs = switcher("Results", [...pages.keys()], show);
  tabs.node.hidden = pages.size === 1;
  show();
  return [tabs.node, stage];
}
