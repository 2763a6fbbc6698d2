"""Installs a locked set of conda-forge packages, or solves the lock anew. Needs py-rattler.

    conda.py install <set> <prefix> <cache>
    conda.py lock
"""

import asyncio
import json
import os
import signal
import sys
from pathlib import Path

import rattler

HERE = Path(__file__).parent
LOCK = HERE / "lock.json"


def channel() -> rattler.Channel:
    return rattler.Channel(os.environ.get("TFAAS_CONDA_CHANNEL") or "conda-forge")


async def lock() -> None:
    # The oldest system that the built programs must run on.
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in [("__glibc", "2.28"), ("__linux", "4.18"), ("__unix", "0")]
    ]
    sets: dict[str, dict[str, str]] = {}
    for name, specs in json.loads((HERE / "specs.json").read_text()).items():
        records = await rattler.solve([channel()], specs, platforms=["linux-64", "noarch"], virtual_packages=system)
        sets[name] = dict(sorted((f"{r.subdir}/{r.file_name}", r.sha256.hex()) for r in records))
    LOCK.write_text(json.dumps(sets, indent=2) + "\n")


def locked_record(path: str, sha256: str) -> rattler.RepoDataRecord:
    subdir, file_name = path.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256))
    base_url = channel().base_url
    return rattler.RepoDataRecord(package, file_name, base_url + path, base_url)


async def install(name: str, prefix: str, cache: str) -> None:
    records = [locked_record(*entry) for entry in json.loads(LOCK.read_text())[name].items()]
    await rattler.install(
        records, prefix, cache_dir=Path(cache), execute_link_scripts=False, show_progress=sys.stderr.isatty()
    )


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback.
    asyncio.run({"lock": lock, "install": install}[sys.argv[1]](*sys.argv[2:]))
    # rattler's worker threads can crash the interpreter while it shuts down.
    sys.stdout.flush()
    os._exit(0)
