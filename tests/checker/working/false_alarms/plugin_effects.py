import torch
import torch.nn as nn
import _settings_mod
import _plugin_mod  # noqa: F401

nn.Linear(_settings_mod.REGISTRY["default"], 2)(torch.randn(8))
nn.Linear(_settings_mod.Defaults.width, 2)(torch.randn(8))
