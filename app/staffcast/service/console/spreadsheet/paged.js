// A table that draws one page of its rows, however many there are.

import { button, element, fill, reveal, table } from "../dom.js";
import { count, countOf } from "../words.js";

const PAGE = 25;

export class PagedTable {
  #kind;
  #nouns;
  #content;
  #start = 0;
  #tally = element("p.tally", { role: "status" });
  #holder = element("div.scrolls", { tabindex: 0, role: "group" });
  #place = element("span.hint");
  #previous = button("Previous", () => this.#turn(-PAGE));
  #next = button("Next", () => this.#turn(PAGE));
  #pager = element("div.pager", this.#previous, this.#place, this.#next);

  /** `nouns` name one row, and several. */
  constructor(kind, nouns) {
    this.#kind = kind;
    this.#nouns = nouns;
    this.#holder.ariaLabel = `Table of ${nouns[1]}`;
    this.node = element("div", this.#tally, this.#holder, this.#pager);
  }

  /** `total` is how many there would be without a filter. */
  show(headers, items, drawRow, total) {
    this.#content = { headers, items, drawRow };
    this.#start = 0;
    const all = countOf(total, ...this.#nouns);
    fill(this.#tally, items.length === total ? all : `${count(items.length)} of ${all}`);
    this.#draw();
  }

  #turn(step) {
    this.#start += step;
    this.#draw();
    this.#holder.focus({ preventScroll: true });
    reveal(this.#tally);
  }

  #draw() {
    const { headers, items, drawRow } = this.#content;
    const page = items.slice(this.#start, this.#start + PAGE);
    const end = this.#start + page.length;
    fill(this.#holder, page.length ? table(this.#kind, headers, page.map(drawRow)) : element("p.empty", "Nobody matches. Clear the search or a filter."));
    fill(this.#place, `${count(this.#start + 1)} to ${count(end)}`);
    this.#previous.disabled = this.#start === 0;
    this.#next.disabled = end === items.length;
    this.#pager.hidden = items.length <= PAGE;
  }
}
