"""Finding the cases and reading their marks.

A line that ends in `# E: KIND` must get an error with the code `tensor-KIND`, and one that ends in
`# R: TYPE` must reveal that type. Every other line is correct. `run_broken` and `run_fixed` call
the two versions of the code with real tensors. The cases and their marks were written by a model.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parent
CASES = sorted(ROOT.glob("*/**/*.py"))
WITH_CALLERS = [path for path in CASES if "\ndef run_fixed(" in path.read_text()]

SCRIPTS = [path for path in CASES if path.parent.name in ("alarms", "traps")]

# Torch runs these without a word: the result is merely not the one that the author meant.
SILENT_IN_TORCH = {"shape_advantage_outer", "shape_encoder_mixes_batch"}
# The third one turns on which entries a state_dict holds.
MISSED = SILENT_IN_TORCH | {"dtype_state_dict_inplace_add"}
# Earlier releases of torch 2.x fail on these, in the call or in backward().
RUN_SINCE = {"int32_gather_index": 8, "long_regression_target": 12, "old_mse_double_target": 12}


def case_id(path):
    return path.relative_to(ROOT).with_suffix("").as_posix()


def marks(text, letter):
    """The text of each mark with that letter, by line number."""
    found = (re.search(rf"# {letter}: (.+)$", line) for line in text.splitlines())
    return {number: mark[1] for number, mark in enumerate(found, 1) if mark}
