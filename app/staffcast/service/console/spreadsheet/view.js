// A spreadsheet: choosing it, following its scoring, and handing over to its results.

import { Latest, Problem } from "../api.js";
import { alertLine, button, element, fill, notices, reveal } from "../dom.js";
import { cautionsOf, count, countOf, inThisPagesTerms } from "../words.js";
import { acceptDrops } from "./drops.js";
import { Reading } from "./reading.js";
import { resultsView } from "./results.js";
import { ScoredRows, usualColumns } from "./rows.js";
import { copyOf, Upload } from "./upload.js";

/** Returns a function that readies the view to be shown. */
export function spreadsheetView(model, shared) {
  const requests = new Latest();
  const reading = new Reading(model, { onChange: ready, onProblem: showProblem });
  const input = element("input", { type: "file", onchange: () => choose([...input.files]) });
  const heading = element("h2");
  const picker = element("label.picker", input, element("span"));
  const needs = element("p.hint", neededColumns(model));
  const status = element("p.status", { role: "status" });
  const progress = element("progress", { "aria-label": "Progress" });
  const cancel = button("Cancel", stop);
  const start = button("Score", score, "start");
  const error = alertLine();
  const cautions = element("div");
  const results = element("div.results");
  const card = element(
    "section.card.upload",
    element("div.heading", heading, picker),
    needs,
    element("div.state", status, progress, cancel),
    error,
    cautions,
    reading.node,
    start,
  );
  let file = null;
  let upload = null; // kept after a stop, so that scoring goes on from there

  /** Every state starts from a clean page, so nothing of the last one outlives it. */
  function enter(state, message = "", warnings = []) {
    card.classList.toggle("vacant", !file);
    needs.hidden = Boolean(file);
    progress.hidden = cancel.hidden = state !== "working";
    start.hidden = state !== "waiting" || !file;
    fill(heading, file?.name ?? "Drop a CSV or Excel file here");
    fill(picker.lastChild, file ? "Choose another file" : "Choose a file");
    fill(status, message);
    fill(cautions, notices([...new Set([...cautionsOf(model), ...warnings.map(inThisPagesTerms)])]));
    fill(error);
    fill(results);
  }

  function ready() {
    requests.cancel();
    upload = null;
    enter("waiting", file && "Ready to score.");
  }

  function choose(files) {
    if (!files.length) return;
    const work = async (signal) => {
      if (files.length > 1) throw new Problem({ detail: "Drop one file of people at a time." });
      const copy = await copyOf(files[0]);
      signal.throwIfAborted();
      shared.file = file = copy;
      upload = null;
      reading.forgetFile();
      score();
    };
    requests.run(work, showProblem);
    input.value = ""; // or choosing the same file, once mended, would do nothing
  }

  function score() {
    upload ??= new Upload(model, file, reading.settings);
    enter("working", "Reading the file…");
    progress.removeAttribute("value");
    reveal(card, cancel);
    requests.run(inspectAndScore, showProblem);
  }

  async function inspectAndScore(signal) {
    const { rows, columns, warnings } = await upload.inspect([], signal);
    if (!rows) throw new Problem({ detail: `${file.name} has no rows under its header.` });
    const shown = usualColumns(columns);
    fill(status, `Scoring ${countOf(rows, "row")}…`);
    const onProgress = (done) => {
      Object.assign(progress, { max: rows, value: done });
      fill(status, `${count(done)} of ${countOf(rows, "row")}…`);
    };
    const scored = new ScoredRows(await upload.score(shown, signal, onProgress), columns, shown, warnings);
    enter("done", scored.summary, warnings);
    fill(results, resultsView(model, upload, scored));
    const firstRow = results.querySelector("tbody tr");
    for (const top of [card, results]) reveal(top, firstRow); // as much as fits above the first row
  }

  function stop() {
    requests.cancel();
    enter("waiting", "Cancelled. Anyone scored so far is in the log, and Score goes on from there.");
    start.focus();
  }

  function showProblem(problem) {
    const { choice } = problem;
    if (choice) upload = null; // the next try reads the controls again
    enter("waiting");
    fill(error, choice ? reading.offer(choice) : explained(problem));
    error.classList.toggle("question", Boolean(choice));
    reveal(card, start.hidden ? error : start);
  }

  const node = element("div.spreadsheet", card, results);
  acceptDrops(card, choose);
  ready();
  return () => {
    if (!file && shared.file) {
      file = shared.file;
      ready();
    }
    return node;
  };
}

function explained({ status, message }) {
  if (status !== 413) return inThisPagesTerms(message);
  return `This is too large to upload. ${message} Split the file, or score it with \`staffcast score\`.`;
}

function neededColumns({ inputs, derived_inputs }) {
  const own = inputs.filter(({ name }) => !derived_inputs.some((derived) => derived.name === name));
  const headers = own.map(({ header }) => header).join(", ");
  return `One row for each employee${headers && `, with the columns ${headers}`}. Other columns, such as names, can be shown beside the scores. They are not stored.`;
}
