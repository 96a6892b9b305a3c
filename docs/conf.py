"""Sphinx's settings. The source is the repository's root, so links to and from the README are checked too."""

from importlib import metadata

project = "RBM Lab"
release = metadata.version("rbmcore")

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*.rst", "examples/*.md"]
exclude_patterns = [".*", "build", "node_modules"]  # so that they are not searched
myst_heading_anchors = 3

default_role = "code"
# scikit-learn's own methods refer to pages of its manual, and `adopt` is not for users.
_HIDDEN = "adopt get_metadata_routing set_output set_fit_request set_partial_fit_request set_score_request"
autodoc_default_options = {"exclude-members": _HIDDEN.replace(" ", ",")}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True

html_theme = "furo"
html_show_copyright = False
html_copy_source = False
