// The rows that have no score: those to mend first, and then those that were passed over.

import { element, labelled, select } from "../dom.js";
import { count, inThisPagesTerms, plainError } from "../words.js";
import { PagedTable } from "./paged.js";
import { identityOf } from "./rows.js";

const UNREAD = "Could not be read";

export function unscoredView(model, { unscored, shown }) {
  const ordered = [...unscored.filter(({ error }) => error), ...unscored.filter(({ error }) => !error)];
  const byReason = Map.groupBy(ordered, ({ skipped }) => skipped ?? UNREAD);
  const reason = select([["", "Any"], ...[...byReason].map(([why, rows]) => [why, `${why.replace(/\.$/, "")} (${count(rows.length)})`])]);
  const list = new PagedTable("unscored", ["row", "rows"]);

  function drawRow(result) {
    const { called, id } = identityOf(result, shown);
    const why = result.skipped ?? (result.errors.map((each) => plainError(model, each)).join(" ") || result.error);
    return element(
      "tr",
      element("th", { scope: "row" }, String(result.row ?? "")),
      element("td", id && called, result.employee_id !== null && element("span.id", String(result.employee_id ?? ""))),
      element(result.error ? "td.error" : "td", inThisPagesTerms(why)),
    );
  }

  const draw = () => list.show(["Row", "Employee", "Why"], byReason.get(reason.value) ?? ordered, drawRow, unscored.length);
  reason.addEventListener("input", draw);
  draw();
  return element("section.card", element("div.heading", element("h2", "Rows without a score"), byReason.size > 1 && labelled("Reason", reason)), list.node);
}
