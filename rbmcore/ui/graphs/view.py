"""The within-class and between-class graphs of a batch."""

from functools import partial

import streamlit as st

from rbmcore.data.dataset import Dataset
from rbmcore.models.graphs import Graphs
from rbmcore.training.learner import Labelled
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import Settings
from rbmcore.ui.layout import array, drawing_html, figure_html
from rbmcore.ui.panels import side_by_side
from rbmcore.viz.batch_graphs import BETWEEN, WITHIN, adjacency, graph_picture
from rbmcore.viz.exports.figures import FIGURE_FORMATS
from rbmcore.viz.exports.graphs import graphs_figure
from rbmcore.viz.exports.menu import Export

MAX_DRAWN = 150
CRITERIA = {"mfa": "MFA", "hkmfa": "MFA with the heat kernel", "fda": "FDA"}
EQUATIONS = {
    "fda": r"A^w_{ij} = \tfrac{1}{N_c} \text{ within a class, else } 0"
    r" \qquad A^b_{ij} = \tfrac{1}{K} - A^w_{ij}",
    "mfa": r"A^w_{ij} = [\, i \in \zeta_{k_1}(j) \text{ or } j \in \zeta_{k_1}(i) \,] \qquad"
    r" A^b_{ij} = [\, (i,j) \in \tau_{k_2}(C_i) \cup \tau_{k_2}(C_j) \,]",
    "hkmfa": r"A^w_{ij},\ A^b_{ij} = e^{-\lVert x_i - x_j \rVert^2 / \tau} \text{ on MFA's edges, else } 0",
}
SENTENCES = {
    "fda": "Fisher discriminant analysis (FDA) joins every pair, however far apart (Xie eq. 13 and 14)."
    " Class $c$ has $N_c$ of the batch's $K$ rows. Between classmates $A^b$ is negative and pushes nothing"
    " apart, so only the matrix shows those pairs.",
    "mfa": r"In marginal Fisher analysis (MFA), $A^w$ joins each row to its $k_1$ nearest classmates,"
    r" $\zeta$. $A^b$ joins each class $C$ to others by its $k_2$ closest pairs, $\tau$ (Xie eq. 18 and 19)."
    " An edge is kept if either of its ends chooses it.",
    "hkmfa": r"The edges of marginal Fisher analysis (MFA) within ($A^w$) and between ($A^b$) classes,"
    r" weakened by their length (Xie eq. 20 and 21). $\tau$ is the edges' mean squared length.",
}
SPACES = {"h": "its features", "s": "the answers of all its relevant units,"}


def space_of(settings: Settings) -> str:
    """The symbol of what a run's graphs measure distances on: inputs x, features h, or relevant units s."""
    used = settings.used()
    if "n_relevant" in used and METHODS[settings.method].criterion:
        return "s"
    return "h" if used.get("graph_space") == "hidden" else "x"


def explained(criterion: str, settings: Settings) -> tuple[str, str]:
    """The graphs' equation and a sentence on it, in the space where this run measures its distances."""
    equation, sentence, space = EQUATIONS[criterion], SENTENCES[criterion], space_of(settings)
    if criterion == "fda" or space == "x":
        return equation, sentence
    equation = equation.replace("x_i - x_j", f"{space}_i - {space}_j")
    return equation, f"{sentence} This run measures distances on {SPACES[space]} ${space}$."


def criterion_of(settings: Settings) -> str:
    """The method's graph criterion, or MFA for a method that has none."""
    return METHODS[settings.method].criterion or "mfa"


def export_menu(batch: Labelled, graphs: Graphs, data: Dataset) -> dict[str, Export]:
    x, y = array(batch.x[:MAX_DRAWN]), batch.y[:MAX_DRAWN].cpu().numpy()
    within, between = (array(edges[:MAX_DRAWN, :MAX_DRAWN]) for edges in graphs)
    return {
        "graphs": Export("Both graphs", FIGURE_FORMATS, partial(graphs_figure, x, y, data, within, between))
    }


def show(batch: Labelled, graphs: Graphs, data: Dataset, height: str) -> None:
    """Each graph over the thumbnails, and beside them both as matrices."""
    x, y = array(batch.x[:MAX_DRAWN]), batch.y[:MAX_DRAWN].cpu().numpy()
    within, between = (array(edges[:MAX_DRAWN, :MAX_DRAWN]) for edges in graphs)
    n_within, n_between = graphs.edge_counts()
    pulled, pushed = graph_picture(x, y, data, within, None), graph_picture(x, y, data, None, between)
    small = f"calc(({height} - 3.5rem) / 2)"
    matrices = [
        figure_html(
            "Within, as a matrix", "Sorted by class: blocks.", adjacency(within, y, pulls=True), small, WITHIN
        ),
        figure_html(
            "Between, as a matrix",
            "Red off the blocks pushes.",
            adjacency(between, y, pulls=False),
            small,
            BETWEEN,
        ),
    ]
    side_by_side(
        [
            drawing_html(
                f"Within classes: {n_within} edges",
                "These pairs are pulled together.",
                pulled,
                height,
                WITHIN,
            ),
            drawing_html(
                f"Between classes: {n_between} edges",
                "These pairs are pushed apart.",
                pushed,
                height,
                BETWEEN,
            ),
            f'<div class="matrices">{"".join(matrices)}</div>',
        ]
    )
    if len(batch.y) > MAX_DRAWN:
        st.caption(
            f"The first {MAX_DRAWN} of the batch's {len(batch.y)} rows are drawn. The counts are of all."
        )
