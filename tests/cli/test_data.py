import json
from importlib.metadata import version

from tests.data.stand_ins import mirror, write_norb


def statuses(cli):
    return {row["name"]: row["status"] for row in json.loads(cli("data", "list", "--json").out)}


def test_the_list_tells_what_is_here(cli):
    write_norb(5, 5)
    found = statuses(cli)
    assert (found["digits"], found["mnist"], found["norb"]) == ("built in", "not downloaded", "damaged")
    assert "11.6 MB" in cli("data").out


def test_fetch_shows_size_and_terms_then_downloads_once(cli, real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("RBMCORE_DATA", str(tmp_path))
    with mirror(real_data) as server:
        monkeypatch.setenv("RBMCORE_MIRROR", f"{server.url}/cut {server.url}/good")
        outcome = cli("data", "fetch", "caltech20", "caltech101")
    assert outcome.status == 0
    assert outcome.out.index("0.9 MB") < outcome.out.index("No licence") < outcome.out.index("is ready")
    assert len(server.requested) == 2
    assert statuses(cli)["caltech101"] == "ready"


def test_offline_it_says_which_file_to_put_where(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("RBMCORE_DATA", str(tmp_path))
    outcome = cli("data", "fetch", "pendigits-dyn")
    assert (outcome.status, outcome.err.strip().count("\n")) == (2, 0)
    assert "pendigits.tra, pendigits.tes" in outcome.err
    assert str(tmp_path / "pendigits") in outcome.err


def test_a_misspelt_name_stops_everything(cli):
    outcome = cli("data", "fetch", "mnist", "mnst")
    assert (outcome.status, outcome.out) == (2, "")
    assert "no dataset 'mnst'" in outcome.err


def test_the_version(cli):
    assert cli("--version").out == f"rbmcore {version('rbmcore')}\n"
