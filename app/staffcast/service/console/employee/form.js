// The form for one employee, drawn from a model's inputs.

import { button, element, labelled, select } from "../dom.js";
import { capital, horizonsOf, plainWarning, subjectOf, title } from "../words.js";
import { Field } from "./field.js";

const ID = { name: "employee_id", header: "Employee ID" };

export class EmployeeForm {
  #model;
  #fields = [];
  #horizon;
  #exampleNote = element("p.hint", "These values are an invented example. Replace them with someone's own.");

  /** `actions` stay in sight at the form's foot. */
  constructor(model, actions, { onSubmit, onEdit, onClear }) {
    this.#model = model;
    this.#horizon = model.horizon_months > 1 ? select(horizonsOf(model)) : null;
    const onsubmit = (event) => {
      event.preventDefault();
      onSubmit();
    };
    const oninput = () => {
      this.#noteWhatIsInvented();
      onEdit();
    };
    const clear = () => {
      for (const field of this.#fields) field.clear();
      this.#noteWhatIsInvented();
      onClear();
    };
    this.node = element(
      "form.card.record",
      { novalidate: "", autocomplete: "off", onsubmit, oninput },
      element("div.heading", element("h2", "Employee"), button("Clear the form", clear, "link")),
      this.#exampleNote,
      this.#groups(),
      element("div.actions", element("button", "Score and explain"), actions),
    );
  }

  get record() {
    return Object.fromEntries(this.#fields.map(({ name, value }) => [name, value]));
  }

  get horizon() {
    return this.#horizon?.value;
  }

  /** Put each message beside its field. Returns the first field that is in error. */
  annotate({ errors = [], warnings = [] }) {
    const errorOf = (name) => errors.find(({ field }) => field.split(".").pop() === name);
    for (const field of this.#fields) {
      const error = errorOf(field.name);
      const warning = warnings.find((text) => subjectOf(this.#model, text)?.name === field.name);
      field.say({ error: error && capital(error.message), warning: warning && plainWarning(this.#model, warning) });
    }
    return this.#fields.find(({ name }) => errorOf(name));
  }

  markChanged(names) {
    for (const { name, control } of this.#fields) control.classList.toggle("changed", names.includes(name));
  }

  #groups() {
    const { inputs, derived_inputs, example } = this.#model;
    const meanings = new Map(derived_inputs.map(({ name, meaning }) => [name, capital(meaning)]));
    const groups = Map.groupBy([ID, ...inputs], ({ name, group }) => (meanings.has(name) ? "From their history" : (group ?? "")));
    return [...groups].map(([group, members]) => {
      const fields = members.map((input) =>
        input === ID ? new Field(ID, null, "Optional; kept in the log") : new Field(input, example[input.name], meanings.get(input.name)),
      );
      this.#fields.push(...fields);
      const horizon = !group && this.#horizon && labelled("Leaving within", this.#horizon);
      return element("fieldset.fields", group && element("legend", title(group)), fields.map(({ node }) => node), horizon);
    });
  }

  #noteWhatIsInvented() {
    const someAre = this.#fields.some((field) => field.isInvented);
    this.#exampleNote.textContent = someAre ? "Values in italics were filled in for you. Check each one." : "";
  }
}
