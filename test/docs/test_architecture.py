"""The architecture page draws the rules that scripts/check-includes enforces."""
import re
import runpy
import unittest

from support import PROJECT

# A chain is `a -> b -> c, d`. Two may share a line.
CHAIN = re.compile(r"[\w/]+(?: +-> [\w/]+(?:, [\w/]+)*)+")


class Drawing(unittest.TestCase):
    def test_it_has_the_arrows_of_the_rules_and_no_others(self):
        page = (PROJECT / "docs/development/architecture.md").read_text("utf-8")
        drawn = set()
        for chain in CHAIN.findall(re.search(r"```text\n(.*?)```", page, re.S)[1]):
            steps = re.split(" +-> ", chain)
            drawn |= {(user, used) for user, step in zip(steps, steps[1:]) for used in step.split(", ")}
        rules = runpy.run_path(str(PROJECT / "scripts/check-includes"))["USES"]
        self.assertEqual(drawn, {(user.removeprefix("src/"), used.removeprefix("src/"))
                                 for user in rules for used in rules[user]})
