"""Builds the Python package. Its native module is left to make/python.mk."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

BUILD = os.environ.get("BUILD", "build")


class BuildWithMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        module = f"{BUILD}/python/heapsql/_native.abi3.so"
        # An outer make's job slots do not reach through pip.
        subprocess.run(["make", "-s", f"-j{os.cpu_count() or 1}", f"BUILD={BUILD}",
                        f"PYTHON={sys.executable}", module], env={**os.environ, "MAKEFLAGS": ""}, check=True)
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(module, target)
        shutil.copy(Path(module).with_name("THIRD-PARTY-LICENSES"), target.parent)


setup(
    version=re.findall(r'#define HEAPSQL_VERSION "(.*)"', Path("include/heapsql.h").read_text())[0],
    packages=["heapsql"],
    package_dir={"": "python"},
    package_data={"heapsql": ["py.typed", "*.pyi"]},
    ext_modules=[Extension("heapsql._native", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
    options={"bdist_wheel": {"py_limited_api": "cp310"}, "build": {"build_base": f"{BUILD}/setuptools"}},
)
