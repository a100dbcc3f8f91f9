// Rows as a CSV file that a spreadsheet opens as it is written.

// A spreadsheet runs a cell that starts with one of these. Where lists are split on semicolons,
// a cell can start in the middle of ours.
const FORMULA = /(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(FORMULA, "$1'").replaceAll('"', '""')}"`;
}

export function download(name, rows) {
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(cell))];
  const text = lines.map((line) => `${line.join(",")}\r\n`).join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })); // the mark tells Excel it is UTF-8
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
