// A file: sent as it is to be scored and forecast, so that it reads as it would anywhere else.

import { call, Newest } from "./api.js";
import { drawChart, forecastRows } from "./chart.js";
import { download } from "./download.js";
import { drawRanking, scoreRows } from "./ranking.js";
import { byId, count, element, fill, title } from "./view.js";

const REASONS = 3;
const TEAMS = /department|team|division|unit|function/i;

const scoring = new Newest();
const forecasting = new Newest();
let model, file, results, forecast;

export function showSpreadsheet(chosen) {
  model = chosen;
  const headers = model.inputs.map((input) => input.header).join(", ");
  byId("needed").textContent = `One row for each current employee, with the columns ${headers}.`;
  byId("ranking-title").textContent = model.task === "attrition" ? "People by risk" : "People by chance of meeting goals";
  clear();
}

function clear() {
  scoring.cancel();
  forecasting.cancel();
  byId("people").hidden = byId("forecast").hidden = true;
  for (const id of ["progress", "file-error", "group-by"]) fill(byId(id));
}

function open(chosen) {
  if (!chosen) return;
  file = chosen;
  clear();
  byId("progress").textContent = `Scoring ${file.name}…`;
  if (model.task === "attrition") requestForecast("", chooseGrouping);
  scoring.run(requestScores(), showScores, (problem) => {
    byId("progress").textContent = file.name;
    complain(problem, "People cannot be ranked");
  });
}

async function requestScores() {
  const [path, sent] = [`predict/${model.task}/batch?version=${model.version}`, file];
  // Reasons have a lower limit on rows than scores do.
  return call(`${path}&reasons=${REASONS}`, sent).catch((problem) => {
    if (problem.status !== 413) throw problem;
    return call(path, sent);
  });
}

function showScores(answer) {
  results = answer.results;
  const failed = results.filter((result) => result.error).length;
  const unread = failed ? `, and ${count(failed)} could not be read` : "";
  byId("progress").textContent = `${file.name}: ${count(results.length - failed)} scored${unread}.`;
  drawRanking(model, results);
  byId("people").hidden = false;
}

function requestForecast(column, onAnswer) {
  const query = new URLSearchParams({ version: model.version, ...(column && { group_by: column }) });
  forecasting.run(call(`forecast/attrition?${query}`, file), onAnswer, (problem) => {
    if (forecast) byId("group-by").value = forecast.group_by ?? "";
    complain(problem, "There is no forecast");
  });
}

/** Only the service can read a workbook, so its first answer supplies the file's columns. */
function chooseGrouping(answer) {
  const options = answer.columns.map((value) => element("option", { value }, title(value)));
  fill(byId("group-by"), element("option", { value: "" }, "Nothing"), options);
  showForecast(answer);
  const team = answer.columns.find((name) => TEAMS.test(name) && !/size|count|commun|opport/i.test(name));
  if (!team) return;
  byId("group-by").value = team;
  requestForecast(team, showForecast);
}

function showForecast(answer) {
  forecast = answer;
  drawChart(model, forecast);
  byId("forecast").hidden = false;
}

function complain({ status, message }, consequence) {
  const shown = byId("file-error");
  // An unreadable file fails both requests for one reason.
  if (!shown.textContent.includes(message)) shown.append(status === 403 ? `${consequence}. ${message} ` : `${message} `);
}

byId("file").addEventListener("change", ({ target }) => {
  open(target.files[0]);
  target.value = ""; // or choosing the same file, once mended, would do nothing
});
byId("group-by").addEventListener("change", ({ target }) => requestForecast(target.value, showForecast));
byId("save-scores").addEventListener("click", () => download(`${model.task}-scores.csv`, scoreRows(results)));
byId("save-forecast").addEventListener("click", () => download("attrition-forecast.csv", forecastRows(forecast)));

// Anywhere on the page, because a near miss would make the browser leave it and lose the key.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type === "drop" && !byId("spreadsheet").hidden) open(event.dataTransfer.files[0]);
  });
}
