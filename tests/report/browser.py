"""A page in headless Chromium or Firefox."""

import io
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from PIL import Image
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"install {name}")


def chromium(profile: Path) -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    flags += ["disable-component-update", "disable-sync", f"user-data-dir={profile}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(options=options, service=ChromeService(program("chromedriver")))


def firefox(profile: Path) -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    service = FirefoxService(program("geckodriver"), log_path=str(profile.with_suffix(".log")))
    return webdriver.Firefox(options=options, service=service)


class Page:
    def __init__(self, browser: WebDriver, screenshots: Path | None) -> None:
        self.browser, self.screenshots = browser, screenshots
        browser.set_window_size(1400, 1200)

    def run(self, script: str, *arguments: Any) -> Any:
        return self.browser.execute_script(script, *arguments)

    def settle(self) -> None:
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def open_narrow(self, page: Path, width: int) -> None:
        """In a frame, since no desktop window is that narrow."""
        holder = page.with_name("narrow.html")
        holder.write_text(f'<iframe src="{page.name}" style="width:{width}px;height:1000px;border:0"></iframe>')
        self.browser.get(holder.as_uri())
        self.browser.switch_to.frame(0)

    def choose(self, selector: str, value: str) -> None:
        Select(self.find(selector)).select_by_value(value)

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
        # On whole pixels, or Firefox's screenshot is a row too tall or too short.
        snap = "const { style } = arguments[0]; style.top = 0; style.top = `${-arguments[0].getBoundingClientRect().top % 1}px`"
        self.run(snap, self.find("#stage"))
        return Image.open(io.BytesIO(self.find("#stage").screenshot_as_png)).convert("RGB")

    def keep(self, name: str) -> None:
        if self.screenshots:
            self.screenshots.mkdir(parents=True, exist_ok=True)
            self.browser.save_screenshot(str(self.screenshots / f"{self.browser.name}-{name}.png"))
