import pytest
from streamlit.testing.v1 import AppTest

from rbmcore.paths import page_path
from tests.data.stand_ins import mirror, write_norb


def datasets(name):
    app = AppTest.from_file(page_path("datasets"), default_timeout=120)
    app.query_params["show"] = name
    app.run()
    assert not app.exception
    assert not app.error
    return app


def html(app):
    return "".join(element.proto.body for element in app.get("html"))


def test_terms_come_before_the_download_and_samples_after(real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("RBMCORE_DATA", str(tmp_path))
    with mirror(real_data) as server:
        monkeypatch.setenv("RBMCORE_MIRROR", f"{server.url}/good")
        app = datasets("caltech20")
        assert any("No licence is stated" in text.value for text in app.markdown)
        assert server.requested == []
        app.button(key="download").click().run()
    assert html(app).count("<img") == 20
    assert "449 training, 349 test" in html(app)


def test_offline_the_page_says_which_file_to_put_where():
    app = datasets("mnist").button(key="download").click().run()
    assert "train-images-idx3-ubyte.gz" in app.error[0].value.replace("\\", "")


@pytest.mark.filterwarnings("ignore:.*not the published file")
@pytest.mark.parametrize("name", ["norb", "norb-foveal"])
def test_norb_shows_its_five_classes(name):
    write_norb(10, 5)
    assert html(datasets(name)).count("Samples of the class") == 5
