from streamlit.testing.v1 import AppTest

from rbmcore.paths import app_dir


def test_a_choice_of_picture_or_class_does_not_carry_over_to_what_it_was_not_made_for():
    app = AppTest.from_file(str(app_dir() / "app.py"), default_timeout=120)
    app.query_params.update({"dataset": "digits", "method": "hybrid", "class": "2"})

    def shown_after(label, value):
        next(box for box in app.selectbox if box.label == label).set_value(value).run()
        return next(html.proto.body for html in app.get("html") if 'class="panels"' in html.proto.body)

    app.run()
    assert "Relevant to class 2" in shown_after("Dataset", "digits")
    assert "per class</b><span>Weights" in shown_after("Dataset", "shapes")
    assert "Mean of the 20 rows" in shown_after("Method", "mfa-rbm")
