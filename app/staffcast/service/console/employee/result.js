// The card beside the form, and its echo at the form's foot. Both only ever show the form's values.

import { alertLine, element, fill, notices, reveal } from "../dom.js";
import { allReasons, badges, band, verdict } from "../score.js";
import { cautionsOf, percent } from "../words.js";

export class Result {
  #model;
  #top = element("div.verdict");
  #reasons = element("div.reasons");
  #status = element("p.echo", { role: "status" });
  #error = alertLine();

  constructor(model) {
    this.#model = model;
    this.card = element("section.card.result", { tabindex: 0, "aria-label": "Score and reasons" }, this.#top, this.#reasons);
    this.echo = [this.#status, this.#error];
    this.showNothing();
  }

  showNothing() {
    const invitation = element("p.empty", "Score an employee to see the result and its reasons.");
    this.#show({ top: [invitation, notices(cautionsOf(this.#model))] });
  }

  /** The last reasons stay as a blur, so that the page does not jump at every key. */
  showWaiting(text) {
    fill(this.#top, element("p.headline.waiting", element("strong", "…"), text));
    fill(this.#status, text);
    fill(this.#error);
    this.#reasons.inert = true;
  }

  showProblem(message) {
    this.#show({ top: element("p.empty", element("strong", "No score. "), message), error: message });
  }

  /** `remark` tells a what-if from the score that was logged. */
  showScore(answer, remark) {
    this.#show({
      top: verdict(this.#model, answer, remark && element("span.remark", remark)),
      reasons: allReasons(this.#model, answer),
      status: [element("strong", percent(answer.probability)), band(this.#model, answer.band), badges(this.#model)],
    });
  }

  focus() {
    this.card.focus({ preventScroll: true });
    reveal(this.card, this.#top);
  }

  #show({ top, reasons, status, error }) {
    fill(this.#top, top);
    fill(this.#reasons, reasons);
    fill(this.#status, status);
    fill(this.#error, error);
    this.#reasons.inert = false;
    this.card.scrollTop = 0;
  }
}
