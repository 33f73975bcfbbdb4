"""Install the packages that the tests audit or plug into, each group in a virtual environment of its own.

python scripts/peers.py          install them all
python scripts/peers.py NAME     install one if need be, and print its interpreter
"""

import fcntl
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("SECONDWEEK_TEST_CACHE") or Path.home() / ".cache/secondweek-tests") / "peers"

# Their pins exclude each other. Each entry is a Python version and what to install.
PEERS = {
    "graders": ("3.12", ["reasoning-gym==0.1.25", "skyrl-gym==0.4.0", "falsepass"]),
    "inspect": ("3.12", ["inspect-ai==0.3.298"]),
    "verifiers": ("3.12", ["verifiers==0.4.0"]),
    "openenv": ("3.12", ["openenv==0.10.0"]),
    "harbor": ("3.12", ["harbor==0.25.0"]),
    "nemo": ("3.13", ["nemo-gym==0.7.0"]),
    "ray": ("3.12", ["ray==2.60.*"]),
    "train": ("3.11", ["torch==2.13.0", "trl==1.16.0"]),
}
# These also hold this checkout with the extra named, so that each extra is installed as a user would install it.
EXTRAS = {"inspect": "inspect", "verifiers": "verifiers", "openenv": "openenv", "ray": "ray", "train": "train"}

TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HARBOR_TELEMETRY": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
    "WANDB_MODE": "disabled",
}


def interpreter(name: str) -> Path:
    version, packages = PEERS[name]
    folder = CACHE / name
    if name in EXTRAS:
        packages = [*packages, "--editable", f"{ROOT}[{EXTRAS[name]}]"]

    def install() -> None:
        if name == "train":  # pip's settings may lead to a CPU build of torch, which is gigabytes smaller
            _run(_python(version), "-m", "venv", folder)
            _run(folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", *packages)
        else:
            _run(_uv(), "venv", "--quiet", "--no-project", "--python", _python(version), folder)
            _run(_uv(), "pip", "install", "--quiet", "--python", folder / "bin/python", *packages)
        # A .pth file runs at every start, however the interpreter is called.
        settings = "; ".join(f"os.environ.setdefault({key!r}, {value!r})" for key, value in TELEMETRY_OFF.items())
        (folder / f"lib/python{version}/site-packages/telemetry_off.pth").write_text(f"import os; {settings}\n")

    _once(folder, repr((version, packages, _requirements(name), TELEMETRY_OFF)), install)
    return folder / "bin/python"


def _requirements(name: str) -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return project["dependencies"] + project["optional-dependencies"][EXTRAS[name]] if name in EXTRAS else []


def _uv() -> Path:
    folder = CACHE / "uv"
    _once(folder, "uv", lambda: _run(sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, "uv"))
    return folder / "bin/uv"


def _python(version: str) -> Path:
    if sys.version.startswith(f"{version}."):
        return Path(sys.executable)
    folder = CACHE / f"python{version}"
    if not (folder / "bin/python").exists() and not shutil.which("micromamba"):
        sys.exit(f"micromamba is needed to install Python {version}. Put it on PATH, then try again.")
    create = ("micromamba", "create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge")
    _once(folder, version, lambda: _run(*create, "--prefix", folder, f"python={version}"))
    return folder / "bin/python"


def _once(folder: Path, recipe: str, make) -> None:
    """Make the folder afresh, unless this recipe has already been followed to its end."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stamp = folder / ".recipe"
        if not stamp.exists() or stamp.read_text() != recipe:
            print(f"Installing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            make()
            stamp.write_text(recipe)


def _run(*words: object) -> None:
    # uv would otherwise ignore the certificates that the system trusts.
    settings = {"UV_NATIVE_TLS": "1", "UV_PYTHON_DOWNLOADS": "never"} | dict(os.environ)
    if subprocess.run(list(map(str, words)), stdout=sys.stderr, env=settings).returncode:
        sys.exit(f"This failed: {' '.join(map(str, words))}")


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PEERS):
        sys.exit(f"No peer is called {', '.join(sorted(unknown))}. Choose from {', '.join(PEERS)}.")
    for peer in sys.argv[1:] or PEERS:
        print(interpreter(peer), flush=True)
