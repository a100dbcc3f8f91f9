// One person from the list, with their reasons. It shows what was logged, and asks for nothing more.

import { button, element } from "../dom.js";
import { mainReasons, verdict } from "../score.js";
import { inThisPagesTerms, title } from "../words.js";
import { cellOf, identityOf } from "./rows.js";

export function openPerson(parent, model, person, shown) {
  const { called, id } = identityOf(person, shown);
  const cells = shown.filter((column) => column.holds !== "name" && cellOf(person, column));
  const facts = [id, ...cells.map((column) => `${title(column.name)}: ${cellOf(person, column)}`)];
  const dialog = element(
    "dialog.card",
    { "aria-label": called, closedby: "any", onclose: () => dialog.remove() },
    element("div.heading", element("h2", called), button("Close", () => dialog.close())),
    element("p.hint", facts.filter(Boolean).join(" · ")),
    element("div.verdict", verdict(model, { ...person, warnings: person.warnings.map(inThisPagesTerms) })),
    element("div.reasons", mainReasons(model, person.reasons)),
    element("p.hint", `Row ${person.row} of the file. In the log as `, element("span.id", person.prediction_id)),
  );
  parent.append(dialog);
  dialog.showModal();
}
