from playwright.sync_api import expect

from benchmarks.serving import button, serve
from rbmcore.ui.first_page import WAIT

HOLD_LOADING = """
import pathlib, time
from rbmcore.ui import loading
load = loading._load
def load_when_told():
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
    load()
loading._load = load_when_told
"""
SEND_A_BURST = """async () => {
  const socket = new EventTarget(), heard = [];
  WebSocket.prototype.addEventListener.call(socket, "message", event => heard.push(event.data));
  for (const data of [1, 2, 3]) socket.dispatchEvent(new MessageEvent("message", {data}));
  const counts = new Set([heard.length]);
  while (heard.length < 3) counts.add(await new Promise(done => setTimeout(() => done(heard.length))));
  return [heard, [...counts]];
}"""


def test_the_first_page_stays_until_the_lab_has_loaded(window, tmp_path):
    with serve(tmp_path, first=HOLD_LOADING, OMP_NUM_THREADS="1") as server, window.new_page() as page:
        page.goto(server.url)
        page.get_by_role("link", name="Learn").hover()  # the bar is drawn, and lies above it
        expect(page.get_by_alt_text("20 training rows")).to_be_visible()
        expect(page.get_by_text(WAIT)).to_be_visible()
        (tmp_path / "go").touch()
        button(page, "Play").hover()
        expect(page.get_by_text(WAIT)).to_have_count(0)


def test_a_burst_of_messages_is_heard_at_once_and_in_order(visit):
    assert visit("/datasets").evaluate(SEND_A_BURST) == [[1, 2, 3], [0, 3]]
