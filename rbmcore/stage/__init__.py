"""What the stage shows. The stage itself is the painter in assets/stage, which runs in the browser.

A view turns a run's `Frame` into a `Scene`, `wire` turns that into bytes, and a `Feed` does both whenever
the browser asks. Nothing here knows of Streamlit.
"""
