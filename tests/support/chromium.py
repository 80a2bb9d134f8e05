"""Drives a page in headless Chromium, from a file:// address."""
import json
import os
import shutil
from pathlib import Path

import pytest

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--force-prefers-reduced-motion", "--window-size=1280,900"]


class Chromium:
    def __init__(self, folder):
        webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
        browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not browser or not driver:
            pytest.skip("chromium and chromedriver are not both on PATH")
        options = webdriver.ChromeOptions()
        options.binary_location = browser
        for flag in FLAGS + [f"--user-data-dir={folder}"] + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=webdriver.chrome.service.Service(driver),
                                       options=options)
        self.actions = lambda: webdriver.ActionChains(self.driver, duration=0)
        self.opened = set()
        self.driver.get("about:blank")
        self.problems()

    def open(self, path, view=""):
        address = Path(path).absolute().as_uri()
        self.opened.add(address)
        self.driver.get("about:blank")
        self.driver.get(address + view)
        self.wait_until("document.body.ariaBusy !== 'true'")

    def wait_until(self, condition):
        self.driver.execute_async_script(
            f"const check = () => {condition} ? arguments[0]() : setTimeout(check, 2); check()")

    def resize(self, width=1280, height=800):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.settle()

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect()",
                        selector)

    def problems(self):
        """The console's messages and the requests for anything else, since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        asked = [event["params"]["request"]["url"] for event in events
                 if event["method"] == "Network.requestWillBeSent"]
        return ([entry["message"] for entry in self.driver.get_log("browser")]
                + [url for url in asked if url.split("#")[0] not in {*self.opened, "data:,"}])

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map(each => each.checkVisibility() ? each.innerText : '')", selector)

    def text(self, selector):
        return " ".join(" ".join(self.texts(selector)).split())

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def point(self, x, y, click=False):
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        if click:
            actions.w3c_actions.pointer_action.click()
        actions.perform()

    def double_click(self, x, y):
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y)).double_click()
        actions.perform()

    def choose(self, menu, start):
        """Picks the first option whose text starts so."""
        self.run("return [...document.querySelector(arguments[0]).options]"
                 ".find(option => option.text.trim().startsWith(arguments[1]))",
                 menu, start).click()

    def drag(self, start, end):
        actions = self.actions()
        pointer = actions.w3c_actions.pointer_action
        pointer.move_to_location(*map(round, start)).pointer_down()
        pointer.move_to_location(*map(round, end)).pointer_up()
        actions.perform()

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
