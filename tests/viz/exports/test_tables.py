import csv
import io

import pandas as pd

from rbmcore.viz.exports.tables import to_csv


def test_only_what_a_spreadsheet_could_run_gets_an_apostrophe():
    harmless = ["+", "-", "++", "+/-", "-1", "+1", "-1.5e3", "-5%", "007", "A+", "="]
    formulas = ["=1+1", "+1+1", "-2+3", "@SUM(A1)", "+cmd|' /C calc'!A0", "-A1", " =A1", "\t=A1", "-1\n=A1"]
    written = to_csv(pd.DataFrame({"=name": harmless + formulas})).decode("utf-8-sig")
    cells = [row[0] for row in csv.reader(io.StringIO(written))]
    assert cells == ["'=name", *harmless, *(f"'{formula}" for formula in formulas)]
