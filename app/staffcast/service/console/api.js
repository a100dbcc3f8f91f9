// The public API. The key lives in this module's variable and nowhere else.

const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const PATIENCE_SECONDS = 15;
const UNREACHABLE = "Staffcast could not be reached. Check the connection and try again.";
const SILENT = `Staffcast did not answer within ${PATIENCE_SECONDS} seconds. Try again.`;
const BROKEN = "The connection to Staffcast broke before the answer was complete. Try again.";

let key = "";
let keyInUse = new AbortController();
let onKeyRefused;

/** Whatever was asked with the last key is dropped. */
export function useKey(secret) {
  keyInUse.abort();
  keyInUse = new AbortController();
  key = secret;
}

export function whenKeyIsRefused(handler) {
  onKeyRefused = handler;
}

/** A failure with a message for people. The rest is as in the API's problem documents. */
export class Problem extends Error {
  constructor({ detail, status = 0, errors = [], choice = null }) {
    super(detail);
    Object.assign(this, { status, errors, choice });
  }
}

/** Work of which only the latest matters: starting more aborts what went before. */
export class Latest {
  #running = new AbortController();

  cancel() {
    this.#running.abort();
  }

  async run(work, onProblem) {
    this.cancel();
    this.#running = new AbortController();
    const signal = AbortSignal.any([this.#running.signal, keyInUse.signal]);
    try {
      await work(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Problem)) throw error;
      onProblem(error);
    }
  }
}

/** An Idempotency-Key: a request that is repeated under it logs nothing twice. */
export const newOnce = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A JSON answer. An upload may take any time, and everything else must be prompt. */
export async function ask(path, request) {
  const deadline = request.form ? [] : [AbortSignal.timeout(1000 * PATIENCE_SECONDS)];
  const response = await send(path, { ...request, signal: AbortSignal.any([request.signal, ...deadline]) });
  const answer = await response.json().catch(failWith(BROKEN));
  request.signal.throwIfAborted();
  return answer;
}

/** A batch's results. `onProgress` is told how many have come. */
export async function askForResults(path, request, onProgress) {
  const response = await send(path, request, "application/x-ndjson");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const results = [];
  let unfinished = "";
  while (true) {
    const { done, value } = await reader.read().catch(failWith(BROKEN));
    request.signal.throwIfAborted();
    if (done) break;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) results.push(JSON.parse(line));
    if (results.at(-1)?.problem) throw new Problem(results.at(-1).problem);
    onProgress(results.length);
  }
  if (results.length < Number(response.headers.get("Staffcast-Rows"))) throw new Problem({ detail: BROKEN });
  return results;
}

export async function saveWorkbook(name, path, request) {
  const response = await send(path, request, XLSX);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob().catch(failWith(BROKEN)));
  link.download = `${name}.xlsx`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** GET, or POST `json` or a `form`. In `query`, a list is repeated and an empty value left out. */
async function send(path, { query = {}, json, form, once, signal }, accept = "application/json") {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().filter(Boolean).map((value) => [name, value]));
  const headers = {
    Accept: accept,
    ...(key && { Authorization: `Bearer ${key}` }),
    ...(json && { "Content-Type": "application/json" }),
    ...(once && { "Idempotency-Key": once }),
  };
  const body = form ?? JSON.stringify(json);
  const address = pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
  const response = await fetch(address, { method: body ? "POST" : "GET", headers, body, signal, cache: "no-store" }).catch(failWith(UNREACHABLE));
  if (response.ok) return response;
  if (response.status === 401) onKeyRefused();
  const problem = await response.json().catch(() => null); // a proxy's own error page is not JSON
  throw new Problem({ detail: `The request failed with status ${response.status}. Try again.`, ...problem, status: response.status });
}

const failWith = (detail) => (error) => {
  throw new Problem({ detail: error.name === "TimeoutError" ? SILENT : detail });
};
