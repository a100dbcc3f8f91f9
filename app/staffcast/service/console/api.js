// The public API. The key lives in this variable and nowhere else.

let key = "";

export function useKey(secret) {
  key = secret;
}

/** A failed request: `message` is for people, and `errors` lists {field, message}. */
export class Problem extends Error {
  constructor(status, { detail, errors = [] }) {
    super(detail);
    this.status = status;
    this.errors = errors;
  }
}

/** GET a path, or POST a file or JSON to it. Throws a Problem. */
export async function call(path, content) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const request = { headers, cache: "no-store" };
  if (content) {
    const isFile = content instanceof Blob;
    headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
    Object.assign(request, { method: "POST", body: isFile ? content : JSON.stringify(content) });
  }
  const response = await fetch(path, request).catch(() => {
    throw new Problem(0, { detail: "Staffcast could not be reached. Check the connection and try again." });
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  // A proxy's own error page is not a problem document.
  const fallback = { detail: `The request failed with status ${response.status}. Try again.` };
  throw new Problem(response.status, answer?.detail ? answer : fallback);
}

/** Runs requests of which only the newest matters: an overtaken one calls neither handler. */
export class Newest {
  #turn = 0;

  cancel() {
    this.#turn++;
  }

  async run(request, onAnswer, onProblem) {
    const turn = ++this.#turn;
    const [handle, result] = await request.then(
      (answer) => [onAnswer, answer],
      (problem) => [onProblem, problem],
    );
    if (turn === this.#turn) await handle(result);
  }
}
