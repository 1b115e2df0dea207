#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
# SPDX-FileCopyrightText: 2027 The xexec authors

"""Runs every row of the benchmark at a tiny size, and checks its options and its reports.

Each trial checks its own work. Nothing here depends on a speed.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

BENCH = sys.argv.pop(1)
CHART = Path(__file__).with_name("chart.py")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def list_rows(*arguments: str) -> dict[str, list[str]]:
    lines = map(str.split, run(BENCH, "--list", *arguments).splitlines())
    return {name: contenders for name, *contenders in lines}


class BenchTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.results = Path(folder.name, "results.json")
        self.chart = Path(folder.name, "chart.svg")

    def measure(self, *arguments: str) -> tuple[str, list[dict[str, Any]]]:
        table = run(BENCH, "--json", self.results, *arguments)
        return table, json.loads(self.results.read_bytes())["rows"]

    def test_every_row_runs_and_is_reported(self) -> None:
        table, rows = self.measure("--quick")
        measured = {
            row["name"].partition(":")[0]: [contender["name"] for contender in row["contenders"]]
            for row in rows
        }
        self.assertEqual(measured, list_rows())
        self.assertLessEqual({row["name"] for row in rows}, set(table.split()))

        verdicts = [target["met"] for row in rows for target in row["targets"]]
        self.assertIn(f"Met {sum(verdicts)} of {len(verdicts)} targets.", table)

        run(sys.executable, CHART, self.results, self.chart)
        titles = ElementTree.parse(self.chart).iterfind("{*}text[@class='title']")
        self.assertEqual([title.text for title in titles],
                         [row["title"] for row in rows if row["title"]])

    def test_verdicts_follow_from_the_samples(self) -> None:
        _, (row,) = self.measure("loop/post/1", "--rounds=4", "--time=1",
                                 "--only=xexec", "--only=libuv", "--only=ring")
        own, libuv, ring = row["contenders"]
        for contender in own, libuv, ring:
            self.assertEqual(len(contender["samples"]), 4)
            self.assertAlmostEqual(statistics.median(contender["samples"]) / contender["median"],
                                   1, places=3)

        targets = {target["goal"]: target for target in row["targets"]}
        twice, within = targets["2x the fastest peer"], targets["within 1.5x of ring"]
        self.assertEqual(twice["peer"], "libuv")
        self.assertAlmostEqual(twice["actual"] * own["median"] / libuv["median"], 1, places=3)
        self.assertAlmostEqual(within["actual"] * ring["median"] / own["median"], 1, places=3)
        # The file has rounded figures, so one that is on its limit can have gone either way.
        self.assertTrue(twice["actual"] >= 2 if twice["met"] else twice["actual"] <= 2)
        self.assertTrue(within["actual"] <= 1.5 if within["met"] else within["actual"] >= 1.5)

    def test_filters(self) -> None:
        self.assertEqual(list(list_rows("loop/post/1")), ["loop/post/1"])
        self.assertEqual(list(list_rows("loop/timer:p99")), ["loop/timer"])
        self.assertEqual(list(list_rows("lock")), ["lock/1", "lock/4"])
        self.assertEqual(list(list_rows("*/latency/idle")),
                         ["loop/latency/idle", "pool/latency/idle"])

    def test_bad_input_is_named(self) -> None:
        for command, message in (
            ([BENCH, "no/such/row"], "No such row"),
            ([BENCH, "lock", "--only=nobody"], "No row has such a contender"),
            ([BENCH, "--rounds=0"], "must be positive"),
            ([BENCH, "lock", "--quick", f"--json={self.results}/x"], "results.json"),
            ([sys.executable, str(CHART), str(CHART), str(self.chart)], "cannot draw"),
        ):
            with self.subTest(message):
                result = subprocess.run(command, capture_output=True, encoding="utf-8")
                self.assertEqual(result.returncode, 1)
                self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
