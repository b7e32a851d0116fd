"""Keep the built pages from loading anything from the network."""

import re

from docutils import nodes
from docutils.utils.math.latex2mathml import tex2mathml


def write_math(writer, node):
    """Browsers draw MathML themselves, where MathJax would be fetched."""
    is_inline = isinstance(node, nodes.math)
    # TeX reads \frac12 as a half, where docutils takes 12 for the numerator.
    tex = re.sub(r"(\\[dt]?frac) *(\d) *(\d)", r"\1{\2}{\3}", node.astext())
    # Browsers put no space between an operator's name and a bare argument.
    tex = re.sub(r"(\\operatorname{\w+}|\\log) (?=\w)", r"\1\\, ", tex)
    writer.body.append(tex2mathml(tex, as_block=not is_inline))
    raise nodes.SkipNode


def drop_remote_styles(app, name, source):
    """matplotlib's animation player links to icons that the theme already has."""
    source[0] = re.sub(r'<link rel="stylesheet"\s+href="https:[^>]*>', "", source[0])


def setup(app):
    app.add_html_math_renderer("mathml", (write_math, None), (write_math, None))
    app.connect("source-read", drop_remote_styles)
    return {"parallel_read_safe": True}
