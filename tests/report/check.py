"""Tries the HTML report in headless Chromium, opened from disk.

Usage: check.py BINARY [SCREENSHOT_DIR]
Needs Debian's chromium, chromium-driver, python3-selenium and python3-pil.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageChops, ImageStat
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

ASSETS = Path(__file__).resolve().parents[2] / "assets"
MARKUP = "</script><img src=x onerror='document.title=1'> & more"
STEPS = f"""
description = "{MARKUP}"
material = "cobbles"
[cases.few]
surface = {{ min_steps = 2, max_steps = 4 }}
[cases."many #1 100%"]
[sweep]
"camera.angle" = [0, 45, 60, 75]
[[expect]]
metric = "miss_rate"
max = 0.9
"""


class Page:
    def __init__(self, profile: Path, screenshots: Path | None) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or sys.exit("install chromium")
        flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
        flags += ["disable-component-update", "disable-sync", "window-size=1400,1100", f"user-data-dir={profile}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("no-sandbox")
        for flag in flags:
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        driver = shutil.which("chromedriver") or sys.exit("install chromium-driver")
        self.browser = webdriver.Chrome(options=options, service=Service(driver))
        self.screenshots = screenshots

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.browser.execute_script(script, selector)

    def press(self, label: str) -> None:
        self.browser.find_element(By.XPATH, f"//button[text()='{label}']").click()

    def filter(self, text: str) -> None:
        self.find("#filter").send_keys(Keys.CONTROL, "a")
        self.find("#filter").send_keys(Keys.DELETE, text)

    def stage(self) -> Image.Image:
        """What the viewer shows, once its pictures have loaded."""
        self.browser.execute_script("return Promise.all([...document.images].map((image) => image.decode()))")
        return Image.open(io.BytesIO(self.find("#stage").screenshot_as_png)).convert("RGB")

    def keep(self, name: str) -> None:
        if self.screenshots:
            self.screenshots.mkdir(parents=True, exist_ok=True)
            self.browser.save_screenshot(str(self.screenshots / f"{name}.png"))


def relievo(project: Path, status: int, *arguments: str) -> None:
    run = subprocess.run([sys.argv[1], "-C", project, *arguments], capture_output=True, text=True)
    assert run.returncode == status, run.stdout + run.stderr


def make_report(project: Path) -> Path:
    """One case in error, one failed, one new and eight passed."""
    shutil.copytree(ASSETS, project / "assets")
    scenarios = project / "scenarios"
    scenarios.mkdir()
    (scenarios / "steps.toml").write_text(STEPS)
    (scenarios / "wall.toml").write_text('material = "brick"')
    relievo(project, 1, "test")
    relievo(project, 0, "accept")
    (scenarios / "wall.toml").write_text('material = "brick"\nsurface.height_ratio = 0.06')
    (scenarios / "unseen.toml").write_text('material = "panel"')
    (scenarios / "typo.toml").write_text("camera.angel = 3")
    relievo(project, 1, "test", "--shard", "0/1", "--report", str(project / "report"))
    return project / "report"


def matches(shown: Image.Image, path: Path, left: float, right: float) -> bool:
    """Whether a vertical band of the viewer, below its labels, shows the picture at `path`."""
    expected = Image.open(path).convert("RGB").resize(shown.size, Image.NEAREST)
    band = (int(shown.width * left), 40, int(shown.width * right), shown.height - 2)
    return max(ImageStat.Stat(ImageChops.difference(shown, expected).crop(band)).mean) < 0.5


def check_list(page: Page) -> None:
    assert page.texts(".row .status") == ["error", "fail", "new"] + ["pass"] * 8
    assert "typo.toml:1" in page.find(".reason").text
    page.filter("STEPS angle=75")
    assert page.texts(".row .names span") == ["few,camera.angle=75", "many #1 100%,camera.angle=75"]
    page.find("#filter").send_keys(Keys.DOWN)
    assert page.stage().width == 512, "a name with # and % finds its pictures"
    assert page.find("#description").text == MARKUP and page.browser.title.startswith("relievo")
    assert page.texts(".plot figcaption")[0].startswith("miss_rate")
    assert len(page.texts(".plot:first-child circle")) == 8 and len(page.texts(".plot .limit")) == 1
    page.keep("sweep")
    page.filter("no such case")
    assert page.texts(".row") == []
    page.filter("")
    page.find("#failures").click()
    assert page.texts(".row b") == ["typo", "wall", "unseen"]


def check_viewer(page: Page, report: Path) -> None:
    page.filter("wall")
    new, accepted, exact, flip = (
        report / f"pictures/wall/default.{view}.png" for view in ["new", "accepted", "exact", "flip"]
    )
    shown = page.stage()
    assert matches(shown, accepted, 0, 0.48) and matches(shown, new, 0.52, 1)
    assert not matches(shown, new, 0.3, 0.48)
    page.keep("slider")
    ActionChains(page.browser).drag_and_drop_by_offset(page.find("#split"), -128, 0).perform()
    shown = page.stage()
    assert matches(shown, accepted, 0, 0.2) and matches(shown, new, 0.3, 1)
    page.press("against exact")
    assert matches(page.stage(), exact, 0, 0.2)
    page.press("against accepted")

    page.press("Flicker")
    for milliseconds, path in [(100, new), (600, accepted)]:
        script = "for (const each of document.getAnimations()) { each.pause(); each.currentTime = arguments[0]; }"
        page.browser.execute_script(script, milliseconds)
        assert matches(page.stage(), path, 0, 1)
    page.press("FLIP heat map")
    assert matches(page.stage(), flip, 0, 1)
    page.keep("flip")


def check_5000_cases(page: Page, project: Path, report: Path) -> None:
    document = json.loads((report / "report.json").read_text())
    model = {**next(case for case in document["cases"] if case["status"] == "pass"), "pictures": {}}
    document["cases"] = [
        {**model, "name": f"m{number:04}", "material": f"m{number:04}"} for number in range(5000)
    ]
    document["cases"][4321]["metrics"] = {**model["metrics"], "miss_rate": 0.75}
    (project / "many.json").write_text(json.dumps(document))
    relievo(project, 0, "merge", str(project / "many.json"), "--report", str(project / "many"))

    start = time.perf_counter()
    page.browser.get((project / "many/index.html").as_uri())
    assert page.find("#shown").text == "5000 of 5000" and len(page.texts(".row")) < 50
    print(f"5,000 cases open in {time.perf_counter() - start:.2f} s")
    page.browser.execute_script("document.getElementById('list').scrollTop = 1e9")
    page.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    assert page.texts(".row .names span")[-1] == "m4999"
    page.keep("many")
    dots = page.texts(".plot:first-child circle")
    assert len(dots) < 200 and "m4321: 0.75" in dots, "a long plot is thinned, and keeps its outlier"
    page.filter("m432")
    assert len(page.texts(".row")) == 10


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "a project"
        report = make_report(project)
        page = Page(Path(scratch) / "profile", Path(sys.argv[2]) if len(sys.argv) > 2 else None)
        try:
            page.browser.get((report / "index.html").as_uri())
            check_list(page)
            check_viewer(page, report)
            check_5000_cases(page, project, report)
            errors = page.browser.get_log("browser")
            assert not errors, errors
        finally:
            page.browser.quit()
    print("The report works.")


if __name__ == "__main__":
    main()
