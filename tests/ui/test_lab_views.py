from streamlit.testing.v1 import AppTest

from rbmcore.paths import app_dir
from rbmcore.stage.scene import panels_of
from tests.visiting import on_stage


def test_a_choice_of_picture_or_class_does_not_carry_over_to_what_it_was_not_made_for():
    app = AppTest.from_file(str(app_dir() / "app.py"), default_timeout=120)
    app.query_params.update({"dataset": "digits", "method": "hybrid", "class": "2"})

    def shown_after(label, value):
        next(box for box in app.selectbox if box.label == label).set_value(value).run()
        return " ".join(panels_of(on_stage(app).layout)[0][:2])

    app.run()
    assert "Relevant to class 2" in shown_after("Dataset", "digits")
    assert "per class Weights" in shown_after("Dataset", "shapes")
    assert "Mean of the 20 rows" in shown_after("Method", "mfa-rbm")
