"""Runs that train in the background while pages watch them. Nothing here imports Streamlit.

Start with `runner.LiveRun`, which takes a page's commands and publishes a `frame.Frame` to draw. The
`scheduler` shares the cores between all live runs, and the `registry` keeps them across reloads.
"""
