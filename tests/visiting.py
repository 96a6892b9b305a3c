"""Pages under AppTest."""

import base64
import json
import struct

from streamlit.testing.v1 import AppTest

from rbmcore.paths import page_path
from rbmcore.stage.feed import Feed, Wanted
from rbmcore.stage.wire import Encoder
from rbmcore.ui.stage import OUTLET

AWKWARD = "<img src=x> ![a](b) $x$"


def checked(app_or_widget):
    app = app_or_widget.run()
    assert not app.exception and not app.error, [error.value for error in app.error]
    return app


def visit(page, *, check=checked, timeout=120, **query):
    app = AppTest.from_file(page_path(page), default_timeout=timeout)
    app.query_params.update(query)
    return check(app)


def keyed(widgets, key):
    """The widget that `controlled` drew for `key`: keyed(app.selectbox, "lab.method")."""
    (found,) = [widget for widget in widgets if (widget.key or "").partition("--")[0] == key]
    return found


def markup(app):
    return " ".join(element.proto.body for element in app.get("html"))


def on_stage(app, **wanted):
    """The scene that the page's live stage would be sent now."""
    scene = Feed().scene(app.session_state[OUTLET].showing, Wanted(**wanted))
    Encoder().encode(scene)
    return scene


def mosaic_headings(app):
    """The titles and hints of the mosaics on the page's stage at rest."""
    (component,) = app.get("bidi_component")
    frame = base64.b64decode(json.loads(component.proto.json)["frames"][-1])
    (length,) = struct.unpack_from("<I", frame)
    panels = json.loads(frame[4 : 4 + length])["panels"]
    return " ".join(f"{panel['title']} {panel['hint']}" for panel in panels if panel["mosaic"])


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def charts(app):
    """The descriptions of the page's charts, and their traces."""
    return {chart.proto.alt: json.loads(chart.proto.spec)["data"] for chart in app.get("plotly_chart")}


def series(app):
    return [trace["type"] for traces in charts(app).values() for trace in traces]
