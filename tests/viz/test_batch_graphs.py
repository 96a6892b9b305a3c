import base64
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist

from rbmcore.models.graphs import marginal_graphs
from rbmcore.viz.batch_graphs import adjacency, graph_picture, places, short_names


def drawn(data, graphs):
    uri = graph_picture(data.x_train[:30], data.y_train[:30], data, *(edges.numpy() for edges in graphs))
    return ElementTree.fromstring(base64.b64decode(uri.partition(",")[2]))


@pytest.fixture
def graphs(digits):
    x, y = torch.tensor(digits.x_train[:30]), torch.tensor(digits.y_train[:30])
    return marginal_graphs(x, y, k1=1, k2=3, heat=True)


def test_every_edge_and_row_is_drawn(digits, graphs):
    svg = drawn(digits, graphs)
    assert tuple(len(group) for group in svg.findall("{*}g"))[::-1] == graphs.edge_counts()
    assert len(svg.findall("{*}image")) == 30


def test_a_tables_class_names_stay_text(digits, graphs):
    svg = drawn(replace(digits, image_shape=None, class_names=("<\0&", *"123456789")), graphs)
    texts = [text.text for text in svg.findall("{*}text")]
    assert len(texts) == 30
    assert set(texts) - set("123456789") == {"<&"}


@pytest.mark.parametrize("n_classes", [1, 2, 10, 101])
def test_thumbnails_never_overlap(n_classes):
    y = np.random.default_rng(0).zipf(1.3, 150) % n_classes
    assert pdist(places(y), "chebyshev").min() >= 1.2


def test_the_matrix_is_sorted_by_class():
    y = np.array([1, 0, 1, 0])
    pixels = adjacency((y[:, None] == y).astype(np.float32), y, pulls=True).pixels
    assert np.array_equal(pixels < 127, np.kron(np.eye(2), np.ones((2, 2))))


def test_no_two_classes_share_a_short_name():
    assert short_names(["Iris setosa", "Iris versicolor", "Iris virginica"]) == ["se", "ve", "vi"]
    assert short_names(["cat", "car", "dog"]) == ["1", "2", "3"]
