// How a file is read. Each control is one of the API's query parameters, or its history tables.

import { element, fill, labelled, options, select } from "../dom.js";
import { horizonsOf, OPTION_LABELS } from "../words.js";
import { copyOf } from "./upload.js";

const ENCODINGS = {
  "": "The usual one",
  cp1252: "Western European",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp932: "Japanese",
  gbk: "Chinese, simplified",
  big5: "Chinese, traditional",
  cp949: "Korean",
};
const DATE_ORDERS = [["", "As the file shows"], ["day-first", "3 April 2024"], ["month-first", "March 4, 2024"]];

export class Reading {
  #history = [];
  #historyList = element("span");
  #historyInput = element("input", { type: "file", multiple: "" });
  #controls = {
    sheet: select([]),
    encoding: select(Object.entries(ENCODINGS)),
    id: element("input", { placeholder: "Found by its header" }),
    date_order: select(DATE_ORDERS),
    as_of: element("input", { type: "date" }),
    blank: element("input"),
    include_leavers: select([["", "Pass over them"], ["true", "Score them too"]]),
  };
  #sheetField = labelled(OPTION_LABELS.sheet, this.#controls.sheet);
  #more;

  constructor(model, { onChange, onProblem }) {
    const controls = this.#controls;
    if (model.horizon_months > 1) controls.horizon = select(horizonsOf(model));
    const summary = element("summary", "More options");
    // They outlast a file, so the closed summary must say that some are set.
    const countThoseSet = () => {
      const set = [...this.#more.querySelectorAll("input, select")].filter(({ value }) => value).length;
      fill(summary, "More options", set && ` (${set} set)`);
    };
    this.#more = element(
      "details",
      { oninput: countThoseSet },
      summary,
      element(
        "div.fields",
        labelled(OPTION_LABELS.encoding, controls.encoding),
        labelled(OPTION_LABELS.id, controls.id),
        labelled("03/04/2024 means", controls.date_order),
        labelled(OPTION_LABELS["as-of"], controls.as_of),
        labelled(OPTION_LABELS.blank, controls.blank),
        labelled("People who have left", controls.include_leavers),
      ),
    );
    for (const control of Object.values(controls)) control.addEventListener("input", onChange);
    this.node = element(
      "div.reading",
      model.history_tables.length > 0 && this.#historyField(model.history_tables, onChange, onProblem),
      this.#sheetField,
      controls.horizon && labelled("Leaving within", controls.horizon),
      this.#more,
    );
    this.forgetFile();
  }

  get settings() {
    const query = Object.entries(this.#controls).map(([name, { value }]) => [name, value]);
    return { query: Object.fromEntries(query), history: this.#history };
  }

  /** The next file has other sheets, or none. */
  forgetFile() {
    fill(this.#controls.sheet);
    this.#sheetField.hidden = true;
  }

  /** Put a problem's `choice` before the user. Returns what to say. */
  offer({ parameter, options: names }) {
    if (parameter === "history") {
      this.#historyInput.focus();
      return `This model also needs history. Add these tables: ${names.join(", ")}.`;
    }
    if (parameter === "sheet") {
      fill(this.#controls.sheet, options(names.map((name) => [name, name])));
      this.#sheetField.hidden = false;
      this.#controls.sheet.focus();
      return "This workbook has several sheets. Choose the one that lists the people.";
    }
    this.#more.open = true;
    this.#controls.encoding.focus();
    return "The file's text cannot be read. Choose its encoding, or save it as CSV in UTF-8.";
  }

  #historyField(tables, onChange, onProblem) {
    const change = (files) => {
      this.#history = files;
      fill(this.#historyList, files.map((file) => chip(file.name, () => change(files.filter((other) => other !== file)))));
      onChange();
    };
    const add = (added) => change([...this.#history.filter(({ name }) => !added.some((file) => file.name === name)), ...added]);
    this.#historyInput.addEventListener("change", async ({ target }) => {
      await Promise.all([...target.files].map(copyOf)).then(add, onProblem);
      target.value = "";
    });
    const needed = tables.map(({ name, columns }) => `${name} (${columns.join(", ")})`).join("; ");
    return element(
      "div.history",
      element("label.picker", this.#historyInput, "Add history tables"),
      this.#historyList,
      element("p.hint", `Needed, as files or as the sheets of one workbook: ${needed}.`),
    );
  }
}

const chip = (name, onclick) => element("button.chip", { type: "button", "aria-label": `Remove ${name}`, onclick }, `${name} ✕`);
