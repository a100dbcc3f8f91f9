"""Attrition on later years, each part against its bars: `python -m benchmarks.years DATA_DIR`."""

import argparse
import sys
from pathlib import Path

from benchmarks.years import idle_history, latest_values, payrolls, simulated, suite

PARTS = {
    "payrolls": payrolls.measure,
    "shocks": simulated.measure_coverage,
    "horizons": simulated.measure_horizons,
    "latest-values": latest_values.measure,
    "idle-history": idle_history.measure,
    "suite": suite.measure,
    "time": payrolls.measure_time,
}

parser = argparse.ArgumentParser("python -m benchmarks.years", description=__doc__)
parser.add_argument("data", type=Path, metavar="DATA_DIR", help="holds years/, hris/ and suite/")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
options = parser.parse_args()

met = []
for name in options.only:
    print(f"\n## {name}\n")
    met.append(PARTS[name](options.data))
sys.exit(not all(met))
