// The key, the choice of model, and the choice of flow.

import { call, useKey } from "./api.js";
import { showEmployee } from "./employee.js";
import { showSpreadsheet } from "./spreadsheet.js";
import { byId, count, element, fill, notices } from "./view.js";

const tasks = [...byId("task").elements];
const models = new Map();

async function connect() {
  const cards = await Promise.allSettled(tasks.map((task) => call(`models/${task.value}`)));
  const failure = cards.find((card) => card.reason && card.reason.status !== 404);
  if (failure || cards.every((card) => card.reason)) throw (failure ?? cards[0]).reason;
  for (const { value: model } of cards) if (model) models.set(model.task, model);
  for (const task of tasks) task.disabled = !models.has(task.value);
  const first = tasks.find((task) => !task.disabled);
  first.checked = true;
  showModel(models.get(first.value));
  byId("sign-in").hidden = true;
  byId("workspace").hidden = false;
  return first;
}

function showModel(model) {
  const trained = new Date(model.trained_at).toLocaleDateString("en-GB", { dateStyle: "medium" });
  const demo = model.demo && element("strong.demo", "Demo model");
  fill(
    byId("about"),
    element("summary", demo, ` Version ${model.version}: how good is it?`),
    `Trained on ${count(model.training_rows)} rows on ${trained}. ${model.verdict}`,
  );
  fill(byId("model-warnings"), notices(model.warnings));
  showEmployee(model);
  showSpreadsheet(model);
}

function askForKey(message) {
  byId("sign-in").hidden = false;
  byId("key-error").textContent = message;
  byId("key").setAttribute("aria-invalid", Boolean(message));
  byId("key").focus();
}

byId("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  const refused = "That key was not accepted. Check it, or ask for a new one.";
  const secret = byId("key").value.trim();
  if (!/^[ -~]+$/.test(secret)) return askForKey(refused); // a header can hold nothing else
  useKey(secret);
  try {
    (await connect()).focus();
    byId("key").value = "";
    byId("forget").hidden = false;
  } catch (problem) {
    askForKey(problem.status === 401 ? refused : problem.message);
  }
});

byId("forget").addEventListener("click", () => location.reload());
byId("task").addEventListener("change", (event) => showModel(models.get(event.target.value)));
byId("flow").addEventListener("change", (event) => {
  for (const { value } of byId("flow").elements) byId(value).hidden = value !== event.target.value;
});

byId("flow").elements[0].checked = true; // Firefox restores the last choice on a reload
// The demo needs no key, so try without one first.
connect().catch((problem) => askForKey(problem.status === 401 ? "" : problem.message));
