// A file and how to read it. It is sent as it is, so that it reads as it would anywhere else.

import { ask, askForResults, newOnce, Problem, saveWorkbook } from "../api.js";

const REASONS = 5;

/** A copy in memory. A browser refuses to send a file that has been saved again since it was chosen. */
export async function copyOf(file) {
  const content = await file.arrayBuffer().catch(() => {
    throw new Problem({ detail: `${file.name} could not be opened. Choose it again.` });
  });
  return new File([content], file.name);
}

/** However often it is scored, resumed or downloaded, each person is logged once. */
export class Upload {
  #task;
  #query;
  #form = new FormData();
  #once = newOnce();

  constructor(model, file, { query, history }) {
    this.#task = model.task;
    this.#query = { version: model.version, ...query };
    this.#form.append("file", file);
    for (const table of history) this.#form.append("history", table);
  }

  request(query) {
    return { query: { ...this.#query, ...query }, form: this.#form };
  }

  /** Its sheets and columns, and the cells of those in `keep`. This scores and logs nothing. */
  inspect(keep, signal) {
    return ask(`inspect/${this.#task}`, { ...this.request({ keep }), signal });
  }

  score(keep, signal, onProgress) {
    return askForResults(...this.#batch(keep, signal), onProgress);
  }

  download(keep, signal) {
    return saveWorkbook(`${this.#task}-scores`, ...this.#batch(keep, signal));
  }

  #batch(keep, signal) {
    return [`predict/${this.#task}/batch`, { ...this.request({ reasons: REASONS, keep }), once: this.#once, signal }];
  }
}
