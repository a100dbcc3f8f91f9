// One employee: the score and its reasons, and then how the score moves as values change.

import { call, Newest } from "./api.js";
import { drawForm, markChanged, readForm, showProblem } from "./form.js";
import { band, byId, element, factorName, fill, mark, notices, percent, points, title, tone, track } from "./view.js";

const FIRST_REASONS = 7;
const TYPING_PAUSE = 350;

const requests = new Newest();
let model, scored, typing;

export function showEmployee(chosen) {
  model = chosen;
  drawForm(model);
  clear();
}

function clear() {
  scored = null;
  requests.cancel();
  clearTimeout(typing);
  markChanged([]);
  fill(byId("moved"));
  fill(byId("explanation"), element("p.empty", "Score an employee to see the result and its reasons."));
}

function score() {
  const record = readForm();
  clear();
  const onAnswer = (explanation) => {
    scored = record;
    showProblem(null);
    drawExplanation(explanation);
    byId("explanation").focus();
    tryChanges(); // made while the answer was on its way
  };
  requests.run(call(path("explain"), record), onAnswer, (problem) => showProblem(problem)?.focus());
}

function tryChanges() {
  const changes = Object.entries(readForm()).filter(([name, value]) => value !== scored[name]);
  const names = changes.map(([name]) => name);
  if (names.includes("employee_id")) return clear(); // this is somebody else now
  const show = (scenario, problem) => {
    showProblem(problem);
    fill(byId("moved"), scenario && movement(scenario));
  };
  markChanged(names);
  requests.cancel();
  if (!changes.length) return show(null, null);
  requests.run(
    call(path("what-if"), { record: scored, scenarios: [Object.fromEntries(changes)] }),
    (answer) => show(answer.scenarios[0], null),
    (problem) => show(null, problem),
  );
}

// Pinned, so that a promotion cannot put another model behind this form and its warnings.
const path = (route) => `${route}/${model.task}?version=${model.version}`;

function movement({ probability, change, warnings }) {
  return [
    "With your changes: ",
    element("strong", percent(probability)),
    " ",
    element(`span.${tone(model, change)}`, `(${points(change)} points)`),
    warnings.map((text) => element("span.notice", text)),
  ];
}

function drawExplanation({ probability, baseline, factors, groups = [], warnings, horizon, band: name }) {
  const reach = Math.max(0.02, ...[...factors, ...groups].map(({ effect }) => Math.abs(effect)));
  const reasons = factors.map((factor) => bar(factorName(model, factor), factor, reach));
  const rest = reasons.splice(FIRST_REASONS);
  const undated = horizon === "none" ? " The training data had no dates, so this does not say by when." : "";
  fill(
    byId("explanation"),
    element("p.headline", element("strong", percent(probability)), band(model, name)),
    element("p", `The chance that ${model.outcome}.${undated}`),
    track(mark("share", 0, probability), mark("tick", baseline, baseline)),
    element("p.hint", `The line marks the average in training, ${percent(baseline)}.`),
    notices(warnings.filter((text) => !model.warnings.includes(text))),
    element("h2", "What goes with this score"),
    element("p", factors[0].text),
    element("ul.bars", { "aria-label": "Reasons" }, reasons),
    rest.length && element("details", element("summary", `${rest.length} smaller`), element("ul.bars", rest)),
    groups.length > 1 && [
      element("h2", "By group of ratings"),
      element("ul.bars", groups.map((group) => bar(title(group.group), group, reach))),
    ],
    element("p.hint", "Percentage points above or below that average: associations, not causes. Change a value in the form to see the score move."),
  );
}

function bar(name, { effect, text = "" }, reach) {
  const marks = [mark(tone(model, effect), 0.5, 0.5 + effect / reach / 2), mark("tick", 0.5, 0.5)];
  return element("li", { title: text }, element("span", name), track(...marks), element("span.number", points(effect)));
}

byId("record").addEventListener("submit", (event) => {
  event.preventDefault();
  score();
});
byId("record").addEventListener("input", () => {
  clearTimeout(typing);
  if (scored) typing = setTimeout(tryChanges, TYPING_PAUSE);
});
