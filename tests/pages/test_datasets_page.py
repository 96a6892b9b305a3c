import pytest

from tests.data.stand_ins import mirror, write_norb
from tests.visiting import markup, visit


def test_terms_come_before_the_download_and_samples_after(real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("RBMCORE_DATA", str(tmp_path))
    with mirror(real_data) as server:
        monkeypatch.setenv("RBMCORE_MIRROR", f"{server.url}/good")
        app = visit("datasets", show="caltech20")
        assert any("No licence is stated" in text.value for text in app.markdown)
        assert server.requested == []
        app.button(key="download").click().run()
    assert markup(app).count("<img") == 20
    assert "449 training, 349 test" in markup(app)


def test_offline_the_page_says_which_file_to_put_where():
    app = visit("datasets", show="mnist").button(key="download").click().run()
    assert "train-images-idx3-ubyte.gz" in app.error[0].value.replace("\\", "")


@pytest.mark.filterwarnings("ignore:.*not the published file")
@pytest.mark.parametrize("name", ["norb", "norb-foveal"])
def test_norb_shows_its_five_classes(name):
    write_norb(10, 5)
    assert markup(visit("datasets", show=name)).count("Samples of the class") == 5
