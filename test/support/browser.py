"""Drives Chromium, and reads the components of web/ off the screen."""
import atexit
import functools
import os
import shutil
import time

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from .environment import PATIENCE

ATTACK = "</script><img src=x onerror=\"document.title='run'\">'><b>"

# Each drawn row as its cells by key: a figure's exact value, or else its text.
ROWS = """return [...document.querySelectorAll(arguments[0] + ' .rows .row:not(.absent)')].map(row =>
  Object.fromEntries([...row.children].map(cell => {
    const figure = cell.querySelector('data');
    const text = (cell.querySelector('.name') ?? cell).textContent;
    return [cell.dataset.key, figure ? Number(figure.value) : text];
  })))"""
BOXES = """return [...document.querySelectorAll('.boxes .box')].map(box => {
  const own = box.getBoundingClientRect(), all = box.parentNode.getBoundingClientRect();
  return [box.title, (own.left - all.left) / all.width, own.width / all.width];
})"""
# Effects run after a frame, and may start further queries.
SETTLE = """const done = arguments[0];
let calmFrames = 0;
const look = () => {
  const isBusy = !document.querySelector('main') || document.querySelector('[aria-busy=true], .row.absent');
  calmFrames = isBusy ? 0 : calmFrames + 1;
  if (calmFrames > 2) done(); else requestAnimationFrame(look);
};
look();"""


def open_chromium():
    options = webdriver.ChromeOptions()
    flags = ["--headless=new", "--disable-dev-shm-usage", "--disable-gpu", "--disable-background-networking",
             "--disable-component-update", "--disable-smooth-scrolling",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    for flag in flags + ["--no-sandbox"] * (os.geteuid() == 0):  # The sandbox does not start as root.
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    browser.set_script_timeout(PATIENCE)
    return browser


@functools.cache
def shared_chromium():
    browser = open_chromium()
    atexit.register(browser.quit)
    return browser


def set_screen(browser, width=1280, height=800, theme="light"):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                            {"features": [{"name": "prefers-color-scheme", "value": theme}]})


def card(title):
    return f'section[aria-label="{title}"]'


class InBrowser:
    """Any message in the browser's log fails it, as for a request that a policy blocked."""
    expected_in_log = None

    def setUp(self):
        super().setUp()
        self.browser = shared_chromium()
        set_screen(self.browser)

    def tearDown(self):
        self.browser.get("about:blank")
        messages = [entry["message"] for entry in self.browser.get_log("browser")]
        self.assertEqual(
            [text for text in messages if not self.expected_in_log or self.expected_in_log not in text], [])

    def settle(self):
        self.browser.execute_async_script(SETTLE)

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                if found := condition():
                    return found
            except (IndexError, WebDriverException):
                pass
            self.assertLess(time.monotonic(), deadline, self.text("body"))
            self.browser.execute_async_script("requestAnimationFrame(arguments[0])")

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def find(self, text, selector):
        return self.all(selector)[self.texts(selector).index(text)]

    def click(self, text, selector="a, button"):
        element = self.find(text, selector)
        self.browser.execute_script("arguments[0].scrollIntoViewIfNeeded()", element)
        element.click()
        self.settle()

    def press(self, *keys):
        """One at a time, wherever the focus is."""
        for key in keys:
            webdriver.ActionChains(self.browser).send_keys(key).perform()
            self.settle()

    def rows(self, within, *keys):
        rows = self.browser.execute_script(ROWS, within)
        return [tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]] for row in rows]

    def boxes(self):
        return self.browser.execute_script(BOXES)

    def box(self, name):
        titles = [title.rpartition(": ")[0] for title, _, _ in self.boxes()]
        return self.all(".boxes .box")[titles.index(name)]

    def widths(self):
        return {title.rpartition(": ")[0]: round(width, 2) for title, _, width in self.boxes()}

    def assert_fits_screen(self):
        self.assertEqual(self.browser.execute_script(
            "const page = document.documentElement; return page.scrollWidth - page.clientWidth"), 0)
