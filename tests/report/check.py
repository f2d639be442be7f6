"""Tries the HTML report and the overview in headless Chromium and Firefox, opened from disk.

Usage: check.py BINARY [SCREENSHOT_DIR]
Needs geckodriver, and Debian's chromium, chromium-driver, firefox-esr, python3-selenium and python3-pil.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from browser import Page, chromium, firefox
from PIL import Image, ImageChops, ImageStat
from selenium.webdriver import ActionChains, Keys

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
SWEEP = """
size = [48, 48]
[sweep]
"camera.angle" = [40, 60]
"surface.technique" = ["pom", "relief", "unreal-bump-offset"]
[[expect]]
metric = "miss_rate"
max = 1
when = { "camera.angle" = 40 }
"""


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
    assert page.texts(".row .clipped") == ["few, angle 75", "many #1 100%, angle 75"]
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
    assert page.run("return document.activeElement.textContent") == "FLIP heat map", "the focus stays on the button"


def make_night(project: Path) -> Path:
    """A night after an edit to one height map, with no earlier report."""
    (project / "assets").mkdir(parents=True)
    for name, source in [("brick", "brick"), ("godot_bricks", "brick"), ("cobbles", "cobbles"), ("panel", "panel")]:
        shutil.copy(ASSETS / f"{source}_height.png", project / f"assets/{name}_height.png")
    # An albedo of another size than its height gets a note.
    Image.open(ASSETS / "panel_albedo.png").reduce(2).save(project / "assets/panel_albedo.png")
    (project / "relievo.toml").write_text('export = [{ engine = "godot", out = "game", materials = ["godot_*"] }]')
    (project / "assets/cobbles.material.toml").write_text('format = "r32f"')
    (project / "scenarios").mkdir()
    (project / "scenarios/all.toml").write_text(SWEEP)
    relievo(project, 1, "test")
    relievo(project, 0, "accept")
    shutil.copy(ASSETS / "grate_height.png", project / "assets/cobbles_height.png")
    relievo(project, 1, "nightly")
    return project / "report/index.html"


def is_cut(page: Page, selector: str, within: str) -> bool:
    script = """return [...document.querySelectorAll(arguments[0])].some((node) => {
        const [own, outer] = [node, node.closest(arguments[1])].map((each) => each.getBoundingClientRect());
        return own.left < outer.left - 1 || own.right > outer.right + 1 || own.bottom > outer.bottom + 1;
    })"""
    assert page.texts(selector)
    return page.run(script, selector, within)


def check_night(page: Page, night: Path) -> None:
    page.browser.get(night.as_uri())
    assert page.texts(".cause") == ["6 cases: changed since they were accepted: source (cobbles: cobbles_height.png)"]
    page.find(".cause").click()
    assert page.texts(".row .status") == ["fail"] * 6
    page.keep("cause")

    page.run("location.hash = encodeURIComponent('all/panel,camera.angle=40,surface.technique=unreal-bump-offset')")
    page.settle()
    assert page.find("h2").text.endswith("panel,camera.angle=40,surface.technique=unreal-bump-offset")
    assert page.texts(".plot:first-child .limit text") == ["≤ 1"] and not is_cut(page, ".plot text", "svg")
    limit, grid = (page.find(f".plot:first-child {part}").rect["width"] for part in [".limit line", ".grid"])
    assert limit < grid / 4, "the limit is drawn only at the angle that has it"
    assert {"pom", "relief", "unreal-bump-offset"} <= set(page.texts(".tick"))
    page.keep("plots")
    page.run("location.hash = 'all/nothing'")
    page.settle()
    assert "no case named all/nothing" in page.find("#unknown").text and not page.texts("h2")

    page.filter("brick")
    assert len(page.texts(".row")) == 12
    page.find("h1").click()
    ActionChains(page.browser).send_keys('/"brick"').perform()
    assert page.find("#filter").get_property("value") == '"brick"' and len(page.texts(".row")) == 6
    page.filter("")
    page.choose("#material", "godot_bricks")
    assert len(page.texts(".row")) == 6

    summary = page.texts("#materials summary")[0]
    warnings, notes = page.texts("#materials .remark"), page.texts("#materials .quiet")
    assert warnings and notes and f"{len(warnings)} warning" in summary and f"{len(notes)} note" in summary
    assert any(warning.endswith("(in assets/panel.material.toml)") for warning in warnings)

    page.open_narrow(night, 390)
    assert page.find("#detail").rect["width"] > 360 and page.run("return document.documentElement.scrollWidth") <= 390
    assert not is_cut(page, "#metrics td", "#detail") and not is_cut(page, ".clipped", ".row")
    assert len(set(page.texts(".row .clipped"))) == len(page.texts(".row"))
    page.keep("narrow")


def check_overview(page: Page, night: Path) -> None:
    page.browser.get(night.as_uri())
    page.find("#overview").click()
    assert page.texts(".card h2") == ["brick", "cobbles", "godot_bricks", "panel"]
    widths = page.run("return Promise.all([...document.images].map((image) => image.decode().then(() => image.naturalWidth)))")
    assert widths == [160] * 8
    assert page.texts(".facts")[0].startswith("512×512 · 683 KiB") and page.texts(".engines")[2] == "Exported to godot"
    page.keep("overview")
    page.choose("#order", "bytes")
    assert page.texts(".card h2")[0] == "cobbles"
    page.choose("#order", "name")
    for query, names in [('"brick"', ["brick"]), ("r32f", ["cobbles"]), ("brick -godot", ["brick"]), ("no such", [])]:
        page.filter(query)
        assert page.texts(".card h2") == names, query
    page.filter("")
    page.choose("#severity", "warning")
    assert page.texts(".card h2") == ["panel"] and "warning: seam" in page.texts(".card summary")
    page.choose("#severity", "")
    page.choose("#engine", "godot")
    assert page.texts(".card h2") == ["godot_bricks"]
    page.open_narrow(night.parent / "overview/index.html", 390)
    assert page.run("return document.documentElement.scrollWidth") <= 390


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
    page.settle()
    assert page.texts(".row .clipped")[-1] == "m4999"
    page.keep("many")
    dots = page.texts(".plot:first-child circle")
    assert len(dots) < 200 and "m4321: 0.75" in dots, "a long plot is thinned, and keeps its outlier"
    page.filter("m432")
    assert len(page.texts(".row")) == 10


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "a project"
        report = make_report(project)
        night = make_night(Path(scratch) / "library")
        for start in (chromium, firefox):
            page = Page(start(Path(scratch) / start.__name__), Path(sys.argv[2]) if len(sys.argv) > 2 else None)
            try:
                page.browser.get((report / "index.html").as_uri())
                check_list(page)
                check_viewer(page, report)
                check_5000_cases(page, project, report)
                check_night(page, night)
                check_overview(page, night)
                # Firefox's driver has no way to read its console.
                errors = page.browser.get_log("browser") if start is chromium else []
                assert not errors, errors
            finally:
                page.browser.quit()
    print("The report and the overview work.")


if __name__ == "__main__":
    main()
