"""Fills the wheel with what `make install` installs, so that pip puts irlens on PATH.

`make wheel` names a finished installation in IRLENS_WHEEL_PREFIX, the platforms that it runs on in
IRLENS_WHEEL_PLATFORM, and the licences of all that is linked into it in IRLENS_WHEEL_LICENCE.
Otherwise irlens is built here, for this machine alone.
"""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder
from hatchling.metadata.plugin.interface import MetadataHookInterface

NEEDS = """\
irlens is a C program for Linux on x86-64. To build it on Debian or Ubuntu, first run
    sudo apt-get install autoconf automake g++ libcjson-dev libdw-dev libuv1-dev libzydis-dev \\
        make pkgconf
A wheel from `make wheel` needs none of these. See docs/installing.md."""


def run(folder: Path, *command: str) -> None:
    if subprocess.run(command, cwd=folder, check=False).returncode != 0:
        raise SystemExit(f"`{' '.join(command)}` failed.\n{NEEDS}")


def copy_sources(root: str, copy: Path) -> None:
    """autotools cannot build from a tree that is configured already, as the user's may be."""
    for file in SdistBuilder(root).recurse_included_files():
        target = copy / file.distribution_path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file.path, target)


def build_and_install(sources: Path, prefix: Path) -> None:
    folder = sources / "build" / "here"
    folder.mkdir(parents=True)
    run(sources, "sh", "autogen.sh")
    run(folder, "../../configure", "--disable-dependency-tracking", f"--prefix={prefix}")
    run(folder, "make", f"-j{len(os.sched_getaffinity(0))}", "install-strip")


class LicenceHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["license"] = os.environ.get("IRLENS_WHEEL_LICENCE", "MIT")


class AutotoolsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.work = TemporaryDirectory(prefix="irlens-")
        if "IRLENS_WHEEL_PREFIX" in os.environ:
            prefix = Path(os.environ["IRLENS_WHEEL_PREFIX"])
            platform = os.environ["IRLENS_WHEEL_PLATFORM"]
        else:
            sources = Path(self.work.name, "sources")
            prefix = Path(self.work.name, "prefix")
            platform = sysconfig.get_platform().replace("-", "_")
            copy_sources(self.root, sources)
            build_and_install(sources, prefix)
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform}"
        build_data["shared_scripts"] = {str(prefix / "bin" / "irlens"): "irlens"}
        build_data["shared_data"] = {
            str(file): str(file.relative_to(prefix))
            for file in (prefix / "share").rglob("*")
            if file.is_file()
        }

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
