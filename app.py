"""RBM Lab. Start it with `rbmcore app` or `streamlit run app.py`."""

import streamlit as st

from rbmcore.ui import server, shell, stage_routes


def main() -> None:
    shell.show()


if __name__ == "__main__":  # run as a page's script, as Streamlit's AppTest does
    main()
else:  # `streamlit run` finds this line, and imports the file before it serves anyone
    server.skip_component_search()
    app = st.App(main, routes=stage_routes.routes(), lifespan=server.lifespan, middleware=server.MIDDLEWARE)
