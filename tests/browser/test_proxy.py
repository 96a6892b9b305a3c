"""The app behind nginx, set up as docs/teaching.md says. Chromium takes every *.localhost for loopback."""

import os
import re
import shutil
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.serving import button, free_port, go_to, serve, wait_for_port
from rbmcore.data.readers.limits import MAX_FILE_BYTES
from rbmcore.paths import app_dir
from rbmcore.ui.visitor import COOKIE
from tests.browser.conftest import new_context
from tests.saved_runs import SHELLS

HOST = "lab.localhost"
GUIDE = (app_dir() / "docs" / "teaching.md").read_text("utf-8").replace("lab.example.org", HOST)
TEMPORARY = "".join(
    f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
)


@pytest.fixture
def site(browser, tmp_path):
    """The proxy's address, with its port."""
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        (pytest.fail if os.environ.get("RBMCORE_REQUIRE_BROWSER") else pytest.skip)("needs nginx")
    options = re.search("rbmcore app (.*baseUrlPath.*)", GUIDE)[1].split()
    with serve(tmp_path, *options, RBMCORE_PRIVATE="", OMP_NUM_THREADS="1") as server:
        block, port = re.search("```nginx(.*?)```", GUIDE, re.DOTALL)[1], free_port()
        block = block.replace("listen 80;", f"listen 127.0.0.1:{port};")
        block = block.replace("http://127.0.0.1:8501", server.url)
        alone = "daemon off; master_process off; pid pid; events {}"
        (tmp_path / "nginx.conf").write_text(f"{alone} http {{ access_log off; {TEMPORARY}{block} }}")
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                wait_for_port(port, proxy)
                yield f"http://{HOST}:{port}"
            finally:
                for context in browser.contexts:
                    for page in context.pages:
                        if HOST in page.url:
                            context.close()
                proxy.terminate()


def test_a_class_works_behind_the_documented_proxy(site, browser, tmp_path):
    page, answers = new_context(browser).new_page(), []
    page.on("response", lambda response: answers.append((response.url, response.status)))
    page.goto(f"{site}/rbm")
    expect(page.locator(".stage .status")).to_contain_text("Press Play")
    go_to(page, "Your data")
    page.locator("input[type=file]").first.set_input_files(SHELLS)
    button(page, "Train in the lab").click()
    page.get_by_role("link", name="Export").click()
    page.wait_for_url(re.compile(f"^{site}/rbm/runs"))

    button(page, "Export").click()
    with page.expect_download() as started:
        page.locator(".st-key-download_run_zip button").click()
    assert "run.json" in zipfile.ZipFile(started.value.path()).namelist()
    page.keyboard.press("Escape")
    button(page, "Link").click()
    expect(page.locator("code", has_text="http")).to_contain_text(f"{site}/rbm/runs?")
    page.keyboard.press("Escape")

    with (largest := tmp_path / "largest.zip").open("wb") as file:
        file.truncate(MAX_FILE_BYTES)
    page.get_by_text("Import a run").click()
    page.locator("input[type=file]").set_input_files(largest)
    expect(page.get_by_text("This file is not an exported run")).to_be_visible()

    page.go_back()
    page.wait_for_url(re.compile(rf"^{site}/rbm/?\?"))
    astray = [url for url, status in answers if status >= 400 or not url.startswith((f"{site}/rbm", "blob:"))]
    assert astray == [] and any("/rbm/static/" in url for url, _ in answers)
    assert [cookie["path"] for cookie in page.context.cookies() if cookie["name"] == COOKIE] == ["/rbm"]

    page.goto(f"{site}/rbm/your_data")
    expect(page.get_by_text("Kept datasets")).to_be_visible()
    page.goto("about:blank")  # a page that is still being drawn would set the cookie again
    page.context.clear_cookies()  # another visitor
    page.goto(f"{site}/rbm/your_data")
    expect(page.get_by_text("Disk space: 0.0 of 2,000 MB")).to_be_visible()
    expect(button(page, "Link")).to_be_visible()  # the page's last element
    expect(page.get_by_text("Kept datasets")).to_have_count(0)

    page.goto(f"{site.replace(HOST, f'other.{HOST}')}/rbm/")
    expect(page.locator("body")).to_contain_text("--server.allowedHosts")
