// The choice of question and of view, among those that the key allows.

import { ask } from "./api.js";
import { element, fill, switcher } from "./dom.js";
import { employeeView } from "./employee/view.js";
import { latestRunView } from "./forecast/views.js";
import { badges } from "./score.js";
import { spreadsheetView } from "./spreadsheet/view.js";
import { count, day } from "./words.js";

const QUESTIONS = { attrition: "Risk of leaving", performance: "Meeting goals" };
const NO_USE = "This key can neither score people nor read the forecast. Ask for one with the score or forecast scope.";

export async function openWorkspace(signal) {
  const { scopes } = await ask("key", { signal });
  const mayForecast = scopes.includes("forecast");
  if (!scopes.includes("score")) return mayForecast ? latestRunView() : element("p.card", { role: "alert" }, NO_USE);

  const tasks = Object.keys(QUESTIONS);
  const [hasRun, ...models] = await Promise.all([
    mayForecast && ask("forecast/attrition", { signal }).catch(noneIfMissing),
    ...tasks.map((task) => ask(`models/${task}`, { signal }).catch(noneIfMissing)),
  ]);
  const live = models.filter(Boolean);
  return live.length ? workspace(live, hasRun) : element("p.card", { role: "alert" }, "No model is live yet.");
}

function noneIfMissing(problem) {
  if (problem.status !== 404) throw problem;
}

/** Each view is built once and only put aside, so it keeps what was typed or uploaded. */
function workspace(models, hasRun) {
  const shared = { file: null }; // the last upload, for whichever question has none
  const stage = element("div");
  const about = element("details.about");
  const questions = new Map(
    models.map((model) => [QUESTIONS[model.task], { model, employee: employeeView(model), spreadsheet: spreadsheetView(model, shared) }]),
  );
  const latestRun = hasRun && latestRunView();
  const question = switcher("Question", [...questions.keys()], show);
  const flow = switcher("For", ["One employee", "A spreadsheet", latestRun && "Latest run"].filter(Boolean), show);

  function show() {
    const { model, employee, spreadsheet } = questions.get(question.chosen());
    const views = { "One employee": () => employee, "A spreadsheet": spreadsheet, "Latest run": () => latestRun };
    const view = views[flow.chosen()]();
    question.node.disabled = about.hidden = view === latestRun; // a run is of leaving, by a version of its own
    fill(about, aboutModel(model));
    fill(stage, view);
  }

  show();
  return [element("div.choices", question.node, flow.node, about), stage];
}

function aboutModel(model) {
  const { version, training_rows, trained_at, verdict, advice } = model;
  return [
    element("summary", badges(model), `Version ${version}: how good is it?`),
    advice && element("p", element("strong", `${advice.headline}.`), ` ${advice.reason}`),
    element("p", `Trained on ${count(training_rows)} rows on ${day(trained_at)}. ${verdict}`),
    advice?.cautions.map((text) => element("p", text)),
  ];
}
