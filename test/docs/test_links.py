"""The manual's links lead to files and headings that exist, as do the names of pages in the sources."""
import re
import unittest

from support import PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*/*.md")])
SOURCES = ["Makefile", "pyproject.toml", "examples/**/*", "include/*", "make/*", "packaging/*", "protos/*",
           "python/**/*.py", "scripts/*", "src/**/*"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Yields the file and the anchor of each link within the project."""
    for link in re.findall(r"\]\((?!https?:)(.*?)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        broken = [f"{page.name}: {target}#{anchor}" for page in PAGES for target, anchor in links(page)
                  if not target.is_file() or anchor and anchor not in anchors(target)]
        self.assertEqual(broken, [])

    def test_the_readme_leads_to_every_page(self):
        readme = PROJECT / "README.md"
        self.assertEqual(set(PAGES) - {target for target, _ in links(readme)}, {readme})

    def test_the_pages_that_sources_name_exist(self):
        named = {name.decode() for pattern in SOURCES for path in PROJECT.glob(pattern) if path.is_file()
                 for name in re.findall(rb"\bdocs/[\w/-]+\.md", path.read_bytes())}
        self.assertTrue(named)
        self.assertEqual([name for name in named if not (PROJECT / name).is_file()], [])
