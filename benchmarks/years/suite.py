"""The suite's attrition tables, which have no dates, beside the figures of Staffcast 0.1."""

from pathlib import Path

from benchmarks import accuracy
from benchmarks.years.runs import judged

RELEASED = {"attrition-kaggle": 0.9853, "attrition-ibm": 0.7998, "attrition-walmart": 0.5121}


def measure(data: Path) -> bool:
    print("| Table | AUC | Staffcast 0.1 | Brier |\n|---|--:|--:|--:|")
    losses = []
    for table, released in RELEASED.items():
        result = accuracy.measure(data / "suite", table)
        print(f"| {table} | {result.auc:.4f} | {released:.4f} | {result.brier:.4f} |", flush=True)
        losses.append(released - result.auc)
    margin = accuracy.AUC_MARGIN
    return judged({f"no table over {margin} below Staffcast 0.1": max(losses) <= margin})
