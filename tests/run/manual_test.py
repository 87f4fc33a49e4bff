"""Holds the manual to the program: its examples, its lists of keys, flags and cases, its links."""

import re
import subprocess
import tomllib
import unittest
from pathlib import Path

from runs import ENVIRONMENT, PROGRAM, Runs

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def base_case(dimensions, half=4):
    return {
        "domain": {"min": [-half] * dimensions, "max": [half] * dimensions, "spacing": half / 16},
        "fluid": {"viscosity": 0.01},
        "body": [{"name": "ball", "shape": "sphere", "radius": 0.5}],
        "time": {"end": 1},
    }


def merged(base, part):
    """A table such as [body.dynamics] goes into the list's last item, as it would in a file."""
    if isinstance(base, list) and isinstance(part, dict):
        return [*base[:-1], merged(base[-1], part)]
    if isinstance(base, dict) and isinstance(part, dict):
        return base | {key: merged(base.get(key), value) for key, value in part.items()}
    return part


def as_toml(value, top=True):
    if isinstance(value, dict):
        pairs = [f'"{key}" = {as_toml(item, False)}' for key, item in value.items()]
        return "\n".join(pairs) if top else "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(as_toml(item, False) for item in value) + "]"
    return f"'''{value}'''" if isinstance(value, str) else str(value).lower()


def tetrahedron(edge):
    corners = ["0 0 0", f"{edge} 0 0", f"0 {edge} 0", f"0 0 {edge}"]
    loops = ("".join(f"vertex {c}\n" for c in corners if c != apex) for apex in corners)
    facets = (f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid part\n{''.join(facets)}endsolid part\n"


def read(page):
    return page.read_text("utf-8")


def prose(page):
    return BLOCK.sub("", read(page))


def code_words(*pages):
    spans = (span for page in pages for span in re.findall(r"`([^`]+)`", prose(page)))
    return set(re.findall(r"[\w-]+", " ".join(spans)))


def links(page):
    """The file and the heading of each link that stays in the project."""
    text = re.sub(r"`[^`]+`", "code", prose(page))
    for target in re.findall(r"\]\(([^):]+)\)", text):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def printed(*arguments):
    return subprocess.check_output([PROGRAM, *arguments], text=True, env=ENVIRONMENT)


class Manual(Runs):
    def refusal(self, text):
        """The error from `nuphar check`, which is empty for a sound case."""
        self.case(text)
        process = self.start([PROGRAM, "check", "in.toml"])
        errors = process.communicate(timeout=100)[1]
        return f"status {process.returncode}: {errors}" if process.returncode else ""

    def keys_of(self, path):
        """Those that the program offers in place of an unknown one; none if this is no table."""
        # A body's shape is left out, to get the keys of all shapes.
        base = base_case(3) | ({"body": [{}]} if path == ("body",) else {})
        for is_list in (False, True):
            part = {"?": 0}
            for depth, key in reversed(list(enumerate(path))):
                part = {key: [part] if is_list and depth == 0 else part}
            error = self.refusal(as_toml(merged(base, part)))
            if "with two brackets" not in error:
                break
        offer = re.search(r"\?\W+unknown key.* valid here are (.*)\.", error)
        return offer[1].split(", ") if offer else []

    def test_toml_examples_are_accepted(self):
        (self.folder / "part.stl").write_text(tetrahedron(40))
        examples = [
            (page, text)
            for page in PAGES
            for language, text in BLOCK.findall(read(page))
            if language == "toml"
        ]
        self.assertGreater(len(examples), 2)
        for page, text in examples:
            with self.subTest(page=page.name, text=text):
                part = tomllib.loads(text)
                bases = base_case(2), base_case(3), base_case(3, half=0.1)
                fitted = [as_toml(merged(base, part)) for base in bases]
                errors = [self.refusal(case) for case in ([text] if "domain" in part else fitted)]
                if any("need the VTK library" in error for error in errors):
                    self.skipTest("this build has no VTK")
                self.assertIn("", errors)

    def test_every_key_is_in_the_reference(self):
        documented = code_words(DOCS / "case-file.md", DOCS / "bodies.md")
        paths = [()]
        for path in paths:
            paths += [(*path, key) for key in self.keys_of(path)]
        found = {".".join(path) for path in paths[1:]}
        deep = {"boundary.zmax.type", "body.tube_radius", "body.dynamics.free", "slice.normal"}
        self.assertEqual(deep - found, set())
        self.assertEqual(sorted(k for k in found if k.split(".")[-1] not in documented), [])

    def test_every_command_and_flag_is_in_the_reference(self):
        usage = printed("--help")
        commands = re.findall(r"^  (\w+)", usage.partition("Subcommands:")[2], re.MULTILINE)
        usage += "".join(printed(command, "--help") for command in commands)
        names = {*commands, *re.findall(r"--[\w-]+", usage)} - {"--help"}
        self.assertEqual({"run", "--out", "--version"} - names, set())
        self.assertEqual(names - code_words(DOCS / "program.md"), set())

    def test_the_gallery_shows_every_bundled_case(self):
        cases = {line.split()[0] for line in printed("cases").splitlines()}
        shown = {file.stem for file, _ in links(DOCS / "gallery.md") if file.suffix == ".jpg"}
        self.assertEqual(shown, cases)

    def test_the_guides_quote_the_compiled_examples(self):
        sections = read(DOCS / "guides.md").split("\n## ")[1:]
        self.assertEqual(len(sections), 5)
        for section in sections:
            example = read(DOCS / re.search(r"\((\.\./cases/operators/\w+\.cpp)\)", section)[1])
            for _, code in BLOCK.findall(section):
                self.assertIn(" ".join(code.split()), " ".join(example.split()))

    def test_links_resolve(self):
        broken = [
            f"{page.name}: {file.name}#{anchor}"
            for page in PAGES
            for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_links_to_every_page(self):
        self.assertEqual(set(PAGES[1:]) - {file for file, _ in links(PAGES[0])}, set())

    def test_the_pictures_stay_small(self):
        pictures = [file for file in DOCS.rglob("*") if file.is_file() and file.suffix != ".md"]
        self.assertLess(sum(file.stat().st_size for file in pictures), 3_000_000)


if __name__ == "__main__":
    unittest.main()
