// Expected leavers: of an upload, or as the latest `staffcast run` stored them.

import { ask, Latest, saveWorkbook } from "../api.js";
import { alertLine, button, element, fill, labelled, select } from "../dom.js";
import { downloadButton } from "../download.js";
import { title } from "../words.js";
import { chart } from "./chart.js";

const PATH = "forecast/attrition";

export const latestRunView = () => forecastCard("Expected leavers, from the latest run", () => ({}));

export function uploadForecastView(upload, columns) {
  const groupings = columns.filter(({ holds }) => holds !== "id" && holds !== "name");
  const groupBy = select([["", "Nothing"], ...groupings.map(({ name }) => [name, title(name)])]);
  groupBy.value = groupings.find(({ holds }) => holds === "team")?.name ?? "";
  const request = () => upload.request({ group_by: groupBy.value, include_leavers: null });
  return forecastCard("Expected leavers", request, labelled("Group by", groupBy));
}

/** The chart is that of the controls as they stand, or there is none. */
function forecastCard(heading, request, controls) {
  const requests = new Latest();
  const body = element("div.forecast");
  const error = alertLine();
  const download = downloadButton("Download forecast", error, (signal) => saveWorkbook("attrition-forecast", PATH, { ...request(), signal }));

  function load() {
    download.hidden = true;
    fill(error);
    fill(body, element("p.empty", { role: "status" }, "Working out the forecast…"));
    const work = async (signal) => {
      fill(body, chart(await ask(PATH, { ...request(), signal })));
      download.hidden = false;
    };
    requests.run(work, (problem) => {
      fill(error, problem.message);
      fill(body, problem.status !== 422 && button("Try again", load));
    });
  }

  load();
  return element("section.card", { onchange: load }, element("div.heading", element("h2", heading), controls, download), error, body);
}
