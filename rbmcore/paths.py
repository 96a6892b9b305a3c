"""Where RBM Lab keeps and finds its files."""

import os
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    """The cache of downloaded datasets."""
    return Path(os.environ.get("RBMCORE_DATA") or platformdirs.user_cache_dir("rbmcore")).expanduser()


def home_dir() -> Path:
    """The folder of runs, studies and uploads."""
    return Path(os.environ.get("RBMCORE_HOME") or platformdirs.user_data_dir("rbmcore")).expanduser()


def app_dir() -> Path:
    """The folder with app.py, pages and assets: inside the package when installed, beside it in a clone."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def asset(name: str) -> Path:
    """A file or folder under assets/."""
    return app_dir() / "assets" / name


def page_path(name: str) -> Path:
    """A page's script, as `st.switch_page` and `st.page_link` take it."""
    return app_dir() / "pages" / f"{name}.py"
