import numpy as np
import pandas as pd

from rbmcore.ui.downloads import Downloads
from rbmcore.viz.exports import tables
from rbmcore.viz.exports.menu import Export

TABLE = pd.DataFrame({"name": ["λ", "b"] * 20, "value": np.arange(40) / 7})
EXPORT = Export("Table", ("csv",), lambda _: tables.to_csv(TABLE))


def test_a_table_is_written_in_steps_with_progress(monkeypatch):
    monkeypatch.setattr(tables, "VALUES_AT_ONCE", 20)
    seen = []
    downloads = Downloads(lambda: not seen.append(str(downloads.making["Table", "csv"])))
    assert downloads.make(EXPORT, "csv") == TABLE.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
    assert ("Writing the table: 75 %" in seen, downloads.making) == (True, {})


def test_an_export_stops_when_its_tab_has_gone():
    downloads = Downloads(lambda: False)
    assert (downloads.make(EXPORT, "csv"), downloads.making) == (b"", {})
