// A button that saves a workbook, and says so while the service writes it.

import { Latest } from "./api.js";
import { button, fill } from "./dom.js";

export function downloadButton(text, errorLine, save) {
  const saving = new Latest();
  const node = button(text, async () => {
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    fill(node, "Writing the workbook…");
    fill(errorLine);
    await saving.run(save, (problem) => fill(errorLine, problem.message));
    node.ariaBusy = null;
    fill(node, text);
  });
  return node;
}
