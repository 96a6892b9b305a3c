from types import SimpleNamespace

import pytest
from streamlit.proto.ClientState_pb2 import ClientState

from rbmcore.ui.page_change import _would_interrupt


@pytest.mark.parametrize(
    ("event", "with_a_click", "runner", "dropped"),
    [
        ("outdated", False, object(), True),
        ("outdated", False, None, False),
        ("outdated", True, object(), False),
        ("branch", False, object(), False),
    ],
)
def test_only_a_person_interrupts_a_running_page(event, with_a_click, runner, dropped):
    message = ClientState()
    message.widget_states.widgets.add(id="stage", json_trigger_value=f'[{{"event":"{event}","value":1}}]')
    if with_a_click:
        message.widget_states.widgets.add(id="reset", trigger_value=True)
    assert _would_interrupt(SimpleNamespace(_scriptrunner=runner), message) is dropped
