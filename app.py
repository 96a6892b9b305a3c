"""RBM Lab. Start it with `rbmcore app` or `streamlit run app.py`."""

from rbmcore.ui import shell

shell.show()
