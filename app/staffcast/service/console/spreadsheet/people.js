// People in order of their scores. Only one page of them is ever drawn.

import { Latest } from "../api.js";
import { alertLine, button, element, fill, mark, track } from "../dom.js";
import { downloadButton } from "../download.js";
import { badges, band, factorName, tone } from "../score.js";
import { countOf, inThisPagesTerms, percent, points, title } from "../words.js";
import { Filters } from "./filters.js";
import { PagedTable } from "./paged.js";
import { openPerson } from "./person.js";
import { cellOf, identityOf } from "./rows.js";

const HEADINGS = { attrition: "People by risk of leaving", performance: "People by chance of meeting goals" };
const REASONS_IN_A_ROW = 2;

export function peopleView(model, upload, rows) {
  const error = alertLine();
  const list = new PagedTable("people", ["person", "people"]);
  const filters = new Filters(rows, draw);
  const keep = () => rows.shown.map(({ name }) => name);
  const download = downloadButton("Download all scores", error, (signal) => upload.download(keep(), signal));
  const picker = columnPicker(upload, rows, error, () => {
    filters.followColumns();
    draw();
  });
  const node = element(
    "section.card",
    element("div.heading", element("h2", HEADINGS[model.task], " ", badges(model)), picker, download),
    error,
    fileWarnings(model, rows),
    filters.node,
    list.node,
  );

  function draw() {
    const { shown } = rows;
    const others = shown.filter(({ holds }) => holds !== "name");
    const headers = ["Employee", ...others.map(({ name }) => title(name)), "Score", "Band", "Main reasons, in points"];
    list.show(headers, filters.matching(), (person) => drawRow(person, shown, others), rows.people.length);
  }

  function drawRow(person, shown, others) {
    const { called, id } = identityOf(person, shown);
    const { probability, reasons, warnings, override } = person;
    const doubts = warnings.filter((text) => !rows.warnings.includes(text)).length;
    const reason = (factor) => element("li", factorName(model, factor), " ", element(`span.${tone(model, factor.effect)}`, points(factor.effect)));
    return element(
      "tr",
      { onclick: () => getSelection().isCollapsed && openPerson(node, model, person, shown) },
      element("th", { scope: "row" }, element(id ? "button.link" : "button.link.id", { type: "button", "aria-haspopup": "dialog" }, called), id && element("span.id.hint", id)),
      others.map((column) => element("td.kept", cellOf(person, column))),
      element("td.score", element("div.measure", element("span.number", percent(probability)), track(mark("share", 0, probability)))),
      element("td.banding", band(model, person.band)),
      element(
        "td.why",
        element("ul", reasons.slice(0, REASONS_IN_A_ROW).map(reason)),
        override && element("span.caution", "Overridden by a reviewer. "),
        doubts > 0 && element("span.caution", countOf(doubts, "warning")),
      ),
    );
  }

  draw();
  return node;
}

/** The upload's card has them too, and may have scrolled out of sight. */
function fileWarnings(model, { warnings }) {
  const texts = warnings.filter((text) => !model.warnings.includes(text)).map(inThisPagesTerms);
  const summary = element("summary", `${countOf(texts.length, "warning")} for everyone in this file`);
  return texts.length > 0 && element("details.notice", summary, texts.map((text) => element("p", text)));
}

/** Another column is read from the file again, which scores and logs nobody. */
function columnPicker(upload, rows, error, onShown) {
  const requests = new Latest();
  const boxes = rows.columns.map(({ name }) => element("input", { type: "checkbox", value: name }));
  const tickShown = () => {
    const shown = new Set(rows.shown.map(({ name }) => name));
    for (const box of boxes) box.checked = shown.has(box.value);
    node.ariaBusy = null;
  };
  const load = async (signal) => {
    const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
    rows.show((await upload.inspect(chosen, signal)).kept);
    tickShown();
    onShown();
  };
  const onchange = () => {
    fill(error);
    node.ariaBusy = "true";
    requests.run(load, (problem) => {
      fill(error, problem.message);
      tickShown();
    });
  };
  const choices = element("div.columns", { hidden: "", role: "group", "aria-label": "Columns to show", onchange }, boxes.map((box) => element("label", box, title(box.value))));
  const node = button("Columns", () => {
    choices.hidden = !choices.hidden;
    node.ariaExpanded = String(!choices.hidden);
  });
  node.ariaExpanded = "false";
  tickShown();
  return [node, choices];
}
