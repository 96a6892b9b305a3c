import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from streamlit.runtime import backend_operation_handler
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from rbmcore.errors import InputError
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


@pytest.mark.parametrize(("error", "n_logged"), [(InputError, 0), (KeyError, 1)])
def test_a_refused_export_logs_no_traceback(error, n_logged, caplog, monkeypatch):
    def make():
        raise error("No file")

    monkeypatch.setattr(logging.getLogger(backend_operation_handler.__name__), "handlers", [caplog.handler])
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    file = SimpleNamespace(file_id=files.add_deferred(make, None, "place"))
    handler = backend_operation_handler.DeferredFileHandler(lambda: files)
    request = handler.handle(SimpleNamespace(request_id="1", deferred_file=file), "")
    with ThreadPoolExecutor(1) as thread:  # this one may have Playwright's loop
        answer = thread.submit(asyncio.run, request).result()
    assert answer.error_msg and sum(bool(record.exc_info) for record in caplog.records) == n_logged


def test_an_export_stops_when_its_tab_has_gone():
    downloads = Downloads(lambda: False)
    assert (downloads.make(EXPORT, "csv"), downloads.making) == (b"", {})
