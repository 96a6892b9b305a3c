"""Whatever is not in the papers is named."""

from rbmcore.training.additions import additions, additions_note
from rbmcore.training.presets import _files, _values, method_defaults
from rbmcore.training.settings import SETTINGS, Settings


def test_every_setting_that_calls_itself_an_addition_has_an_off_value():
    for setting in SETTINGS.values():
        assert setting.off is not None or "not in the paper" not in setting.help.lower(), setting.name
        assert setting.off is None or setting.check(setting.off) == setting.off


def test_the_papers_presets_have_no_additions():
    papers = [(name, presets) for name, presets in _files().items() if "paper" in presets]
    assert papers
    for name, presets in papers:
        for method in presets["paper"].keys() - {"about", "all"}:
            values = _values(presets.get("default", {}), method) | _values(presets["paper"], method)
            assert additions(method_defaults(method).changed(values)) == {}, (name, method)


def test_an_addition_counts_if_it_ever_had_an_effect():
    plain = Settings("hybrid")
    assert additions(plain) == {} and additions_note({}) == ""
    assert additions(plain, [{"finetune_epochs": 1}]) == {"finetune_dropout": 0.15}
    found = additions(plain.changed({"centre": True}), [{"alpha": 3}, {"alpha": 0}])
    assert additions_note(found) == "Not in the papers: discriminative term α = 3, centre the inputs."
    assert "discriminative term (alpha=3)" in additions_note(found, as_flags=True)
