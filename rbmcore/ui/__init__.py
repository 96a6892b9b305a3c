"""The app's widgets and panels. This is the only package that imports Streamlit.

Each page in `pages/` has a folder of the same name here. The modules beside those folders are shared: start
with `shell`, which surrounds every page, and `session`, which holds a tab's run.
"""
