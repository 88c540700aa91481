import _settings_mod


def install():
    _settings_mod.REGISTRY["default"] = 8
    _settings_mod.Defaults.width = 8


class Plugin:
    install()
