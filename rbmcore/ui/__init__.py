"""The only package that imports streamlit: widgets, panels and the live runner."""
