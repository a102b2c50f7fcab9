"""A long search of the reference beside one a tenth as long: alarms, peak memory and the store's size."""

import argparse
import sys
import tempfile
from pathlib import Path

from fuzz_common import fuzz, table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=float, default=30)
minutes = parser.parse_args().minutes

rows, peaks, alarms = [], [], []
for length in (minutes / 10, minutes):
    with tempfile.TemporaryDirectory() as folder:
        record = fuzz(folder, "reference", "--for", f"{length}m", "--workers", "1")
        stored = sum(it.stat().st_size for it in Path(folder, ".fitlaws").rglob("*") if it.is_file())
    (worker,) = record["workers"]
    peaks.append(worker["peak_kb"] / 1024)
    alarms += record["findings"]
    counts = f"{record['checked']:,}", len(record["findings"]), f"{record['timeline'][-1]['behaviours']:,}"
    rows.append([f"{length:g}", *counts, f"{peaks[-1]:.1f}", f"{stored / 2**20:.2f}"])
table(["minutes", "cases", "findings", "behaviours", "worker's peak, MB", "store, MB"], rows)
print(f"\nPeak memory, long over short: {peaks[1] / peaks[0]:.2f}")
for alarm in alarms:
    print(alarm["law"], alarm["detail"], alarm["case"])
sys.exit(bool(alarms))
