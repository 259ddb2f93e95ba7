"""Finds JDKs, as the folders that hold their `java` and `javac`."""
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from .environment import PROJECT

NEWER_RELEASE = 25


def system_jdk():
    return Path(shutil.which("javac")).resolve().parent


def newer_jdk():
    """The one in $NEWER_JAVA_HOME, or else conda-forge's, which is installed under build/ once."""
    if os.environ.get("NEWER_JAVA_HOME"):
        return Path(os.environ["NEWER_JAVA_HOME"], "bin")
    folder = PROJECT / f"build/jdk-{NEWER_RELEASE}"
    if not (folder / "bin/javac").exists():
        if not shutil.which("micromamba"):
            raise unittest.SkipTest("needs micromamba, or a JDK of 21 or later in $NEWER_JAVA_HOME")
        subprocess.run(["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge",
                        f"openjdk={NEWER_RELEASE}"], check=True, stdout=subprocess.DEVNULL)
    return folder / "bin"
