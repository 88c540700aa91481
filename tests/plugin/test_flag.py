"""`mypy --plugin tensortypes`, and the start-up hook behind it."""

import sys
from pathlib import Path

from tests.plugin.projects import CHAIN_ERROR, CONFIG, write_chain
from tests.plugin.workspace import errors
from tests.releases import needs


def test_it_needs_no_config_file(workspace):
    write_chain(workspace, config=None)
    assert errors(workspace.mypy("--plugin", "tensortypes", "train.py")) == CHAIN_ERROR
    assert errors(workspace.mypy("--plugin=tensortypes", "--config-file=", ".")) == CHAIN_ERROR


@needs("mypy", "2.0", "parallel workers")
def test_it_works_from_the_script_and_with_workers(newest):
    write_chain(newest, config=None)
    script = Path(sys.executable).with_name("mypy")
    assert errors(newest.output(script, "-n", "2", ".", "--plugin", "tensortypes")) == CHAIN_ERROR


def test_the_config_files_settings_and_plugins_stay_in_force(workspace):
    write_chain(workspace, config=None)
    workspace.write("mypy.ini", "[mypy]\nplugins = other.py\ndisallow_untyped_defs = true")
    workspace.write(
        "other.py",
        """
        from mypy.plugin import Plugin

        def plugin(version):
            print("the other plugin is loaded")
            return Plugin
        """,
    )
    output = workspace.mypy("--plugin", "tensortypes", "train.py")
    assert "the other plugin is loaded" in output
    assert {"train.py:4 no-untyped-def", *CHAIN_ERROR} <= set(errors(output))


def test_naming_the_plugin_twice_loads_it_once(newest):
    write_chain(newest, CONFIG)
    assert errors(newest.mypy("--plugin", "tensortypes", ".")) == CHAIN_ERROR


def test_a_missing_plugin_is_named(newest):
    done = newest.run(newest.python, "-m", "mypy", "--plugin", "tensortyps", "-c", "pass")
    assert done.returncode == 2
    assert 'Error importing plugin "tensortyps"' in done.stderr


def test_other_programs_are_left_alone(newest):
    probe = (
        "import argparse, sys; "
        "print(argparse.ArgumentParser.parse_args.__module__, 'tensortypes_mypy' in sys.modules)"
    )
    newest.write("tool.py", probe)
    assert newest.output(newest.python, "tool.py") == "argparse False\n"
    for program in ["tool.py"], ["-m", "tool"], ["-c", probe]:
        output = newest.output(newest.python, *program, "mypy", "--plugin", "x")
        assert output.startswith("argparse ")
