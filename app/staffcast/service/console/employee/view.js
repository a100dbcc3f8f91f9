// One employee: a logged score, and then a what-if that follows every change to the form.

import { ask, Latest, newOnce } from "../api.js";
import { element } from "../dom.js";
import { countOf, percent, plainError, subjectOf } from "../words.js";
import { EmployeeForm } from "./form.js";
import { Result } from "./result.js";

const TYPING_PAUSE = 350; // milliseconds

export function employeeView(model) {
  const requests = new Latest();
  const result = new Result(model);
  const form = new EmployeeForm(model, result.echo, { onSubmit: score, onEdit, onClear: startAgain });
  let once = newOnce(); // until the form changes, pressing Score again logs nothing more
  let scored = null; // {record, horizon, answer}
  let typing;

  function forget() {
    scored = null;
    clearTimeout(typing);
    requests.cancel();
    form.markChanged([]);
  }

  function startAgain() {
    forget();
    once = newOnce();
    form.annotate({});
    result.showNothing();
  }

  function score() {
    const { record, horizon } = form;
    forget();
    result.showWaiting("Scoring…");
    const work = async (signal) => {
      const answer = await ask(`explain/${model.task}`, { query: query(), json: record, once, signal });
      scored = { record, horizon, answer };
      show(answer);
      result.focus();
    };
    requests.run(work, (problem) => {
      const field = showProblem(problem);
      field?.control.focus({ preventScroll: true });
      field?.node.scrollIntoView({ block: "center" });
    });
  }

  function onEdit() {
    once = newOnce();
    requests.cancel();
    clearTimeout(typing);
    if (!scored) return result.showNothing();
    if (form.record.employee_id !== scored.record.employee_id) return startAgain(); // somebody else
    result.showWaiting("Updating…");
    typing = setTimeout(tryChanges, TYPING_PAUSE);
  }

  function tryChanges() {
    const changes = Object.fromEntries(Object.entries(form.record).filter(([name, value]) => value !== scored.record[name]));
    const names = Object.keys(changes);
    form.markChanged(names);
    if (!names.length && form.horizon === scored.horizon) return show(scored.answer);
    const work = async (signal) => {
      const json = { record: scored.record, scenarios: [changes] };
      const { scenarios: [after], ...before } = await ask(`what-if/${model.task}`, { query: { ...query(), explain: true }, json, signal });
      const standing = before.warnings.filter((text) => !names.includes(subjectOf(model, text)?.name));
      const remark = names.length > 0 && `With ${countOf(names.length, "change")}; it was ${percent(before.probability)}`;
      show({ ...before, ...after, warnings: [...standing, ...after.warnings] }, remark);
    };
    requests.run(work, showProblem);
  }

  // The version is pinned, so that a promotion cannot put another model behind this form.
  const query = () => ({ version: model.version, horizon: form.horizon });

  function show(answer, remark) {
    form.annotate(answer);
    result.showScore(answer, remark);
  }

  function showProblem({ errors, message }) {
    const [first, ...others] = errors;
    const more = others.length ? ` Correct the ${countOf(errors.length, "marked field")}.` : "";
    result.showProblem(first ? plainError(model, first) + more : message);
    return form.annotate({ errors });
  }

  return element("div.employee", form.node, result.card);
}
