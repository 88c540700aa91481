"""Installed in a new environment, away from the checkout, both commands catch the same bug."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.plugin.projects import CHAIN_ERROR, write_chain
from tests.plugin.workspace import ROOT, Workspace, errors


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's sources, committed in a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in "tensortypes", "mypy_plugin", "stubs":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / name, folder)
    author = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    for command in ["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Sources"]:
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built by way of the source distribution, so that both are tested."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_claims_only_its_own_names(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    packages = {"tensortypes", "tensortypes_mypy", "tensortypes_stubs"}
    top = {name.split("/")[0] for name in names if ".dist-info/" not in name}
    assert top == {*packages, "tensortypes.pth"}
    assert {f"{package}/py.typed" for package in packages} <= set(names)
    assert "tensortypes_stubs/torch/nn/functional.pyi" in names
    assert any(name.endswith("/LICENSE") for name in names)


@pytest.mark.parametrize("source", ["wheel", "git", "editable"])
def test_both_commands_work_once_installed(source, wheel, repository, tmp_path):
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    python = environment / "bin/python"
    # Borrow the dependencies. Python reads no .pth file in a folder that is added in this way,
    # so the development install of tensortypes stays out of sight.
    site = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    (site / "zz_dependencies.pth").write_text(sysconfig.get_path("purelib"))
    target = {
        "wheel": [wheel],
        "git": [f"git+{repository.as_uri()}"],
        "editable": ["--editable", repository],
    }[source]
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"
    run(python, "-m", "pip", "install", "--no-compile", *offline, *target, cwd=tmp_path)

    workspace = Workspace(tmp_path / "project", python=python)
    write_chain(workspace, config=None)
    home = workspace.output(python, "-c", "import tensortypes; print(tensortypes.__file__)")
    assert home.startswith(str(repository if source == "editable" else site))
    through_mypy = workspace.mypy("--plugin", "tensortypes", "--show-column-numbers", "train.py")
    ours = workspace.output(environment / "bin/tensortypes", "check", "train.py")
    assert errors(through_mypy) == CHAIN_ERROR
    assert through_mypy.splitlines()[:-1] == ours.splitlines()[:-2]
