"""Opens each report in headless Chromium, with a file and a class named like HTML.

Set SCREENSHOTS to a folder to keep a picture of each page.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

CLASS = "</title><img src=x onerror=alert(1)>&amp;"
FILE = "<img src=x onerror=alert(2)>\"'#%41é"
TRAIN = "train --source data --val data --target data --steps 11 --batch 1 --size 64"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def yoco(build, work):
    def run(line):
        words = line.split()
        subprocess.run([build / "yoco", *words], cwd=work, check=True, capture_output=True)

    run("simulate --out data --descent --count 4 --size 256 --seed 1")
    data = work / "data"
    (data / "classes.txt").write_text(f"crater\n{CLASS}\nmountain\n")
    (data / "scenes.csv").unlink()
    (data / "images/000000.png").rename(data / f"images/{FILE}.png")
    labels = (data / "labels/000000.txt").rename(data / f"labels/{FILE}.txt")
    labels.write_text(labels.read_text() + "1 0.5 0.5 0.2 0.2\n")
    run(f"{TRAIN} --out run --threads 1")
    return run


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, work, request):
    """Opens a folder's report, and afterwards checks that nothing ran, failed or was fetched."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.set_default_timeout(300_000)  # milliseconds, for a busy machine
    trouble, fetched = [], []
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda sent: fetched.append(sent.url))

    def open_report(folder):
        page.goto((work / folder / "report.html").as_uri())
        return page

    yield open_report
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{request.node.name}.png", full_page=True)
    assert not trouble
    assert [url for url in fetched if not url.startswith("data:")] == [page.url]
    assert page.locator("[onerror]").count() == 0
    assert page.evaluate(
        """Promise.all([...document.querySelectorAll('img, image')].map(element => {
            const image = new Image();
            image.src = element.src || element.href.baseVal;
            return image.decode();
        })).then(images => images.length)"""
    )
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.close()


def test_training(yoco, work, visit):
    page = visit("run")
    text = page.inner_text("body")
    assert CLASS in text and FILE in text and str(work) not in text
    charts = page.locator(".chart")
    assert [charts.nth(i).locator("polyline").count() for i in range(4)] == [2, 2, 4, 4]
    assert page.locator("#clusters img").count() == 3 * 2 * (1 + 4)  # heads, domains, maps
    yoco(f"{TRAIN} --out again --threads 2")
    assert (work / "again/report.html").read_bytes() == (work / "run/report.html").read_bytes()


def test_evaluation(yoco, work, visit):
    yoco("eval --data data --out scores --json scores.json")
    scores = json.loads((work / "scores.json").read_text())
    page = visit("scores")
    header, *rows = [row.split("\t") for row in page.inner_text("#scores").splitlines()]
    assert [row[0] for row in rows] == ["all", "crater", CLASS, "mountain"]
    for name, _, *cells in rows:
        figures = scores["all"] if name == "all" else scores["classes"][name]
        expected = [figures[key] for key in header[2:]]
        assert cells == ["n/a" if value is None else f"{100 * value:.1f}" for value in expected]
    missed = page.locator('#worst rect[color="#ff3b3b"] title').all_text_contents()
    assert CLASS in missed
    assert FILE in page.inner_text("#worst")


def test_detections(yoco, work, visit):
    flags = "--out found --json found.json --model run/best.safetensors --conf 0 --max-det 40"
    yoco(f"detect data {flags}")
    page = visit("found")
    found = json.loads((work / "found.json").read_text())
    titles = page.locator("rect title").all_text_contents()
    assert [title.rsplit(" ", 1)[0] for title in titles] == [box["category_name"] for box in found]
    link = page.locator("#images a", has_text=FILE).evaluate("link => link.href")
    assert link == (work / f"found/{FILE}.png").as_uri()


def test_descent(yoco, work, visit):
    Image.new("L", (256, 256), 140).save(work / "blank.png")
    yoco("land blank.png data --out landing --radius 8")
    frames = json.loads((work / "landing/landing.json").read_text())["frames"]
    assert frames[0]["status"] == "unusable" and frames[-1]["status"] == "safe"
    page = visit("landing")
    shown = page.locator("#frames figure:visible")
    for index, frame in enumerate(frames):
        page.locator("#slider").fill(str(index))
        assert shown.inner_text().startswith(frame["status"])
        assert frame["file_name"] in shown.inner_text()
        assert shown.locator("rect").count() == len(frame["hazards"])
        sites = [frame["site"], *frame["runners_up"]] if frame["site"] else []
        centres = [float(circle.get_attribute("cx")) for circle in shown.locator("circle").all()]
        assert centres == [site["x"] for site in sites]
    page.locator("#slider").fill("0")
    page.click("#play")
    shown.filter(has_text=FILE).wait_for()
