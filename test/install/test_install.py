"""Installs from a git clone and from each package, deletes the sources, and uses what is left."""
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from support import PROJECT, heap_dump

PATIENCE = 1800  # Seconds.
SQL = "SELECT sum(self_size) AS bytes FROM heap_graph_object"
PREFIXES = ["prefix", "tarball", "deb/usr"]


def run(*command, cwd=None, **variables):
    done = subprocess.run(command, cwd=cwd or scratch, env={**environment, **variables}, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE)
    if done.returncode:
        raise AssertionError(f"{command} gave exit code {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def make(folder, *arguments):
    run("make", "-s", f"-j{os.cpu_count()}", f"PYTHON={sys.executable}", *arguments, cwd=folder)


def pip_install(folder, source):
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir",
        "--target", scratch / folder, source)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def install_everything(sources):
    # The commit is of the working tree, so that changes are tested before they are committed.
    origin, clone = sources / "origin.git", sources / "clone"
    run("git", "init", "--bare", origin)
    git = ["git", f"--git-dir={origin}", f"--work-tree={PROJECT}", "-c", "user.name=a", "-c", "user.email="]
    run(*git, "add", "--all", cwd=PROJECT)
    run(*git, "commit", "--message=Test", cwd=PROJECT)
    run("git", "clone", origin.as_uri(), clone)

    make(clone, "install", f"PREFIX={scratch}/prefix")
    staging = [f"DESTDIR={scratch}/staged here", "PREFIX=/opt/heapsql"]
    make(clone, "install", *staging)
    shutil.copytree(scratch / "staged here", scratch / "staged", symlinks=True)
    make(clone, "uninstall", *staging)
    make(clone, "dist", "deb", "wheel")
    (tarball,), (deb,), (wheel,) = (clone.glob(f"build/*.{end}") for end in ("tar.gz", "deb", "whl"))

    run("dpkg-deb", "--raw-extract", deb, scratch / "deb")
    pip_install("wheel", wheel)
    pip_install("git", f"git+{origin.as_uri()}")
    shutil.unpack_archive(tarball, sources)
    make(sources / tarball.name.removesuffix(".tar.gz"), "install", f"PREFIX={scratch}/tarball")


def setUpModule():
    global scratch, environment
    scratch = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory())).resolve()
    # With the cache, three builds compile each file once. Its key has the locale, which pip would change.
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch), "CC": "ccache cc", "CFLAGS": "-O0 -g1",
                   "CCACHE_DIR": os.environ.get("CCACHE_DIR", str(scratch / "cache")), "LC_CTYPE": "C.UTF-8"}
    # npm keeps the cache and the settings that the main build has filled and used.
    for name in "cache", "userconfig":
        environment[f"npm_config_{name}"] = subprocess.check_output(["npm", "config", "get", name],
                                                                    text=True).strip()
    environment |= {
        name: value
        for name, value in os.environ.items() if re.match("(?i)npm_|node_|.*_proxy$", name)}
    (scratch / "trace").write_bytes(heap_dump())
    install_everything(scratch / "sources")
    shutil.rmtree(scratch / "sources")


def pkg_config(prefix, *arguments):
    found, = (scratch / prefix).rglob("heapsql.pc")
    return shlex.split(run("pkg-config", f"--define-variable=prefix={scratch / prefix}", *arguments,
                           "heapsql", PKG_CONFIG_PATH=str(found.parent)))


class EachInstallation(unittest.TestCase):
    def test_the_program(self):
        for prefix in PREFIXES:
            self.assertEqual(run(f"{prefix}/bin/heapsql", "trace", "-Q", SQL), '"bytes"\n48\n', prefix)

    def test_the_program_finds_the_recorder(self):
        for prefix in PREFIXES:
            run(f"{prefix}/bin/heapsql", "record", "--interval=1", "-o", "recorded", "--", "ls")
            self.assertEqual(run(f"{prefix}/bin/heapsql", "recorded", "-Q",
                                 "SELECT count(*) > 0 AS has_rows FROM heap_profile_allocation"),
                             '"has_rows"\n1\n', prefix)

    def test_the_explorer(self):
        for prefix in PREFIXES:
            with subprocess.Popen([f"{prefix}/bin/heapsql", "ui", "trace"], cwd=scratch, env=environment,
                                  text=True, stdout=subprocess.PIPE) as server:
                try:
                    address = server.stdout.readline().strip() + "editor.js"
                    with build_opener(ProxyHandler({})).open(address) as reply:
                        self.assertIn(b"cm-editor", reply.read())
                finally:
                    server.terminate()

    def test_the_licences_of_what_is_bundled(self):
        for folder in (*(f"{prefix}/share/doc" for prefix in PREFIXES), "wheel", "git"):
            text = (scratch / folder / "heapsql/THIRD-PARTY-LICENSES").read_text("utf-8")
            for name in "preact", "d3-hierarchy", "@codemirror/view":
                self.assertRegex(text, rf"\n{name}\n\n(.*\n){{0,3}}Copyright")

    def test_the_example(self):
        for prefix in PREFIXES:
            run("cc", f"{prefix}/share/doc/heapsql/examples/embed.c",
                *pkg_config(prefix, "--cflags", "--libs"))
            # The package is not in /usr, where the loader would find its library.
            libraries = pkg_config(prefix, "--variable=libdir")[0] if prefix == "deb/usr" else ""
            self.assertEqual(run("./a.out", "trace", SQL, LD_LIBRARY_PATH=libraries), "bytes\n48\n", prefix)

    def test_the_extension(self):
        for prefix in PREFIXES:
            extension, = pkg_config(prefix, "--variable=extension")
            output = run("sqlite3", ":memory:", f".load {extension}", "SELECT heapsql_load('trace')", SQL)
            self.assertEqual(output, "ok\n48\n", prefix)

    def test_the_python_package(self):
        script = f"import heapsql; print(*heapsql.load('trace').query({SQL!r}))"
        for folder in ("wheel", "git"):
            self.assertEqual(run(sys.executable, "-c", script, PYTHONPATH=folder), "Row(bytes=48)\n", folder)
            self.assertLess({"py.typed", "_native.pyi", "fleet.py"},
                            files_under(scratch / folder / "heapsql"))

    def test_nothing_refers_to_the_sources(self):
        for folder in (*PREFIXES, "staged", "wheel/heapsql", "git/heapsql"):
            for name in files_under(scratch / folder):
                content = (scratch / folder / name).read_bytes()
                self.assertFalse(os.fsencode(scratch / "sources") in content, f"{folder}/{name}")


class Layout(unittest.TestCase):
    def test_destdir_stages_the_same_files_and_uninstall_removes_them(self):
        self.assertEqual(files_under(scratch / "staged"),
                         {f"opt/heapsql/{name}" for name in files_under(scratch / "prefix")})
        self.assertIn("prefix=/opt/heapsql\n",
                      (scratch / "staged/opt/heapsql/lib/pkgconfig/heapsql.pc").read_text())
        self.assertEqual(files_under(scratch / "staged here"), set())

    def test_the_debian_package_has_the_licence_that_its_readme_links_to(self):
        self.assertIn("Apache License", (scratch / "deb/usr/share/doc/heapsql/LICENSE").read_text())

    def test_the_debian_package_names_what_it_links_and_what_it_opens(self):
        depends = re.search("^Depends: .*", (scratch / "deb/DEBIAN/control").read_text(), re.M)[0]
        for package in ("libsqlite3-0", "libprotobuf-c1", "libarchive13", "libdw1", "libunwind8"):
            self.assertIn(package, depends)


class Library(unittest.TestCase):
    def test_it_exports_the_header_and_nothing_else(self):
        header = (scratch / "prefix/include/heapsql.h").read_text()
        declared = re.findall(r"^HEAPSQL_API [^(]*?(\w+)\(", header, re.M)
        symbols = run("nm", "--dynamic", "--defined-only", "prefix/lib/libheapsql.so")
        self.assertCountEqual(re.findall(r" [^A] (\w+)@@HEAPSQL_", symbols), declared)
        self.assertEqual(len(re.findall(r" [^A] ", symbols)), len(declared))
        self.assertIn("soname: [libheapsql.so.0]", run("readelf", "--dynamic", "prefix/lib/libheapsql.so"))

    def test_the_static_library_links_from_cxx(self):
        flags = [flag.replace("-lheapsql", "-l:libheapsql.a")
                 for flag in pkg_config("prefix", "--cflags", "--libs", "--static")]
        run("c++", "-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-x", "c++",
            "prefix/share/doc/heapsql/examples/embed.c", *flags, "-o", "static")
        self.assertNotIn("libheapsql", run("readelf", "--dynamic", "static"))
        self.assertEqual(run("./static", "trace", SQL), "bytes\n48\n")


class Help(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        listed = re.search(r"^Commands:\n(.*?)\n\n", run("prefix/bin/heapsql", "help"), re.M | re.S)[1]
        cls.commands = re.findall(r"^  (\S+)", listed, re.M)

    def flags(self, command):
        listed = run("prefix/bin/heapsql", "help", command).split("Flags:")[1]
        return re.findall(r"^ +(?:-., )*(--\S+)", listed, re.M)

    def complete(self, line):
        script = """source prefix/share/bash-completion/completions/heapsql
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _heapsql "$1" "${@: -1}" "${@: -2:1}"
            printf '%s\\n' "${COMPREPLY[@]}" """
        return run("bash", "-c", script, "bash", "prefix/bin/heapsql", *line.split(" ")).split()

    def test_the_manual_page_has_every_command_and_flag(self):
        page = run("sh", "-c", "man --warnings -l prefix/share/man/man1/heapsql.1 2>&1", MANWIDTH="120")
        self.assertNotRegex(page, "troff:|warning \\[")
        for command in self.commands:
            section = re.search(rf"^   {command}\n(.*?)^ {{0,3}}\S", page, re.M | re.S)[1]
            for flag in self.flags(command):
                self.assertIn(flag, section, command)

    def test_commands_and_flags_are_completed(self):
        self.assertEqual(self.complete("help "), self.commands)
        self.assertEqual(self.complete("quer"), ["query"])
        self.assertEqual(self.complete("trac"), ["trace"])
        for command in self.commands:
            self.assertEqual(self.complete(f"{command} -"), self.flags(command))

    def test_values_are_completed(self):
        self.assertEqual(self.complete("trace --format j"), ["json"])
        self.assertEqual(self.complete("query trace --jvm-references = "), ["compressed", "wide"])
        self.assertEqual(self.complete("top trace --dump "), ["peak"])
        self.assertEqual(self.complete("batch ch"), ["check"])
        self.assertEqual(self.complete("batch trac"), ["trace"])
        self.assertEqual(self.complete("query trace -q "), [])  # Bash goes on to files.
