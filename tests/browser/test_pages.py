"""The pages in a real browser, by mouse and by keyboard, at the widths of a laptop and a phone.

Usage: EVALSUITE=target/debug/evalsuite python3 tests/browser/test_pages.py
It needs Chromium, ChromeDriver and Selenium. With SCREENSHOTS=DIR it saves a picture of each page there.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

EVALSUITE = Path(os.environ["EVALSUITE"]).resolve()
BANK = Path(__file__).parent.parent / "fixtures" / "bank"
WEAK = """it('pays', function() assert.is_true((require('bank.account').withdraw({ balance = 10 }, 5))) end)
pending('<b>the fee is wrong</b>')"""
PAGES = ["mixed/report.html", "good/report.html", "failed.html", "passed.html", "versions.html", "mutate.html"]
HEIGHT = 800


def evalsuite(*arguments, inside=".", code=0):
    done = subprocess.run([EVALSUITE, *arguments], cwd=folder / inside, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def write(name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


def replay(name, answers):
    for number, answer in enumerate(answers, 1):
        write(f"{name}-answers/withdraw/{number}_spec.lua", answer)
    write(f"runners/{name}.yaml", f"format: 1\nkind: replay\ndir: ../{name}-answers")
    evalsuite("run", "--runner", name, "--out", name)


def setUpModule():
    global folder, browser
    folder = Path(tempfile.mkdtemp())
    unittest.addModuleCleanup(shutil.rmtree, folder)
    shutil.copytree(BANK, folder, dirs_exist_ok=True)
    evalsuite("bench", "inject")
    evalsuite("bench", "verify")
    reference = (folder / "mutants/bank/reference/withdraw_spec.lua").read_text()
    replay("good", [reference] * 3)
    replay("weak", [WEAK] * 3)
    replay("mixed", [reference, WEAK, "require 'skynet'"])
    evalsuite("gate", "good", "weak", "--html", "failed.html", code=1)
    evalsuite("gate", "weak", "good", "--html", "passed.html")
    evalsuite("compare", "weak", "mixed", "good", "--html", "versions.html")
    shutil.copytree(folder / "benchsets/bank/project", folder / "project")
    write("project/spec/bank_spec.lua", WEAK)
    evalsuite("mutate", "bank", "--html", "../mutate.html", inside="project")

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "disable-gpu", "no-first-run", "disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    unittest.addModuleCleanup(browser.quit)


def find(selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def is_in_view(element):
    top = browser.execute_script("return arguments[0].getBoundingClientRect().top", element)
    return element.is_displayed() and 0 <= top < HEIGHT


class Pages:
    width = None

    def open(self, page):
        size = {"width": self.width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get("about:blank")
        browser.get((folder / page).as_uri())

    def follow(self, link):
        self.activate(link)
        target = find(":target")
        self.assertTrue(is_in_view(target), target.get_attribute("id"))
        return target

    def test_nothing_overflows_or_collides_and_every_link_has_a_target(self):
        for page in PAGES:
            with self.subTest(page):
                self.open(page)
                browser.execute_script("document.querySelectorAll('details').forEach(one => one.open = true)")
                self.assertEqual(browser.execute_script((Path(__file__).parent / "faults.js").read_text()), [])
                if "SCREENSHOTS" in os.environ:
                    name = f"{page.replace('/', '-')}-{self.width}.png"
                    browser.save_screenshot(str(Path(os.environ["SCREENSHOTS"]) / name))

    def test_a_loss_leads_to_its_mutant_its_line_and_the_test_file_that_missed_it(self):
        self.open("mixed/report.html")
        loss = browser.find_elements(By.CSS_SELECTOR, ".loss")[1]
        self.activate(loss.find_element(By.TAG_NAME, "summary"))
        self.assertIn("A test that kills it", loss.text)
        card = self.follow(loss.find_element(By.CSS_SELECTOR, ".example a"))
        self.assertIn("missed by attempt 2", card.text)
        self.assertIn("killed by attempt 1", card.text)
        line = self.follow(card.find_element(By.PARTIAL_LINK_TEXT, "line "))
        self.assertIn(card.find_element(By.TAG_NAME, "del").text[1:].strip(), line.text)
        attempt = self.follow(card.find_element(By.CSS_SELECTOR, ".chip.survived a"))
        self.assertIn("pending('<b>the fee is wrong</b>')", attempt.text)
        self.assertEqual(attempt.find_element(By.CSS_SELECTOR, ".file .quiet").text.split(), ["1", "2"])
        self.assertNotIn("unknown", attempt.text)
        self.follow(card.find_element(By.CSS_SELECTOR, "b a"))

    def test_every_survivor_of_mutate_is_reached_in_turn_beside_its_line(self):
        self.open("mutate.html")
        links = browser.find_elements(By.LINK_TEXT, "First survivor")
        seen = 0
        while links:
            card = self.follow(links[0])
            self.assertEqual("of M.withdraw" in card.text, "local DAILY_LIMIT" not in card.text)
            line = card.find_element(By.PARTIAL_LINK_TEXT, "line ").get_attribute("hash")
            is_first_of_its_line = browser.execute_script("return arguments[0].previousElementSibling.matches('.line')", card)
            self.assertTrue(is_in_view(find(line)) or not is_first_of_its_line)
            links = card.find_elements(By.LINK_TEXT, "next survivor")
            seen += 1
        self.assertEqual(seen, len(browser.find_elements(By.CSS_SELECTOR, ".card.survived")))
        self.assertIn("killed by", self.follow(find("a.mark.killed")).text)

    def test_a_failed_gate_looks_failed_and_its_cards_have_the_verdicts_of_the_base(self):
        self.open("passed.html")
        passed = find(".gate").value_of_css_property("background-color")
        self.open("failed.html")
        self.assertNotEqual(find(".gate").value_of_css_property("background-color"), passed)
        card = self.follow(browser.find_element(By.LINK_TEXT, "First survivor"))
        self.assertIn("base: killed by attempts 1, 2, 3", card.text)

    def test_a_clean_run_names_no_gate(self):
        self.open("good/report.html")
        self.assertIn("Every attempt passed the gates", find("body").text)
        self.assertNotIn("run-failed", find("body").text)


class ByMouse(Pages):
    def activate(self, element):
        element.click()


class ByKeyboard(Pages):
    def activate(self, element):
        for _ in range(400):
            if browser.switch_to.active_element == element:
                return ActionChains(browser).send_keys(Keys.ENTER).perform()
            is_behind = browser.execute_script(
                "return arguments[0].compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING",
                element,
            )
            keys = ActionChains(browser)
            keys.key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT) if is_behind else keys.send_keys(Keys.TAB)
            keys.perform()
        self.fail(f"Tab does not reach {element.text}")


class LaptopByMouse(ByMouse, unittest.TestCase):
    width = 1280


class PhoneByMouse(ByMouse, unittest.TestCase):
    width = 390


class LaptopByKeyboard(ByKeyboard, unittest.TestCase):
    width = 1280


class PhoneByKeyboard(ByKeyboard, unittest.TestCase):
    width = 390


class LargeRun(unittest.TestCase):
    def test_160_questions_at_30_attempts_make_a_page_of_bounded_size(self):
        summary = json.loads((folder / "mixed/summary.json").read_text())
        question, attempts = summary["questions"][0], summary["attempts"]
        summary["manifest"]["k"] = 30
        summary["questions"] = [{**question, "id": f"q{index}"} for index in range(160)]
        summary["attempts"] = [
            {**attempts[number % 2], "question": f"q{index}", "attempt": number}
            for index in range(160)
            for number in range(1, 31)
        ]
        for attempt in summary["attempts"]:
            write(f"large/attempts/{attempt['question']}/{attempt['attempt']}/answer/spec/a_spec.lua", WEAK * 100)
        write("large/summary.json", json.dumps(summary))
        write("large.html", evalsuite("report", "large", "--format", "html"))
        browser.get((folder / "large.html").as_uri())
        self.assertEqual(len(browser.find_elements(By.CSS_SELECTOR, ".section")), 160)
        self.assertLess((folder / "large.html").stat().st_size, 10_000_000)


if __name__ == "__main__":
    unittest.main()
