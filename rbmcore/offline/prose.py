"""A lesson's Markdown as HTML. Its LaTeX becomes MathML, which browsers set without any script."""

import html
from collections.abc import Mapping
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from rbmcore.errors import InputError


def _equation(latex: str, options: Mapping[str, bool]) -> str:
    try:
        math = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception as error:  # the library's errors share no base
        raise InputError(f"The equation {latex!r:.80} cannot be read. Check its braces.") from error
    for node in math.iter():  # the library's own writer would also turn a "<" in \text into markup
        node.text = node.text and html.unescape(node.text)
        node.attrib = {name: html.unescape(value) for name, value in node.items() if name != "href"}
        if node.text == "‖" and not {"fence", "minsize"} & {*node.keys()}:
            node.tag, node.attrib = "mi", {}  # as an operator, a bare \lVert would grow with the whole line
        elif node.tag == "mi" and node.text in ("log", "exp", "sin", "cos", "tanh"):
            node.tag, node.attrib = "mo", {"lspace": "0.17em", "rspace": "0.17em"}  # LaTeX's thin spaces
    return tostring(math, encoding="unicode")


def to_html(markdown: str) -> str:
    """Any HTML in it stays text, as on the Learn page."""
    parser = MarkdownIt("js-default").use(
        dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_equation
    )
    return parser.render(markdown)
