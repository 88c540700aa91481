"""What a run with no caller is blamed for, and where it stops."""

from tests.checking import assert_checks, check

STAGES = """
    class Net(nn.Module):
        def __init__(self, {sizes}, grouped=False):
            super().__init__()
            self.conv = nn.Conv2d(4, {out}, 3, groups=4 if grouped else 1){mark}
"""


def test_a_flag_of_a_constructor_is_not_held_to_its_default_list_of_sizes():
    assert_checks(STAGES.format(sizes="dims=(4, 6)", out="dims[1]", mark=""))


def test_a_flag_of_a_constructor_is_held_to_the_sizes_that_its_body_fixes():
    mark = "  # E: shape when grouped is true"
    assert_checks(STAGES.format(sizes="dim=4", out="6", mark=mark))


def test_recursion_on_unknown_data_reaches_no_bound():
    _, found = check("""
        class Store: pass
        def separate(values, store):
            if isinstance(values, dict):
                return {key: separate(value, store) for key, value in values.items()}
            if isinstance(values, list):
                return [separate(value, store) for value in values]
            return values
        def split(batch):
            return separate(batch, Store())
    """)
    assert not found


def test_a_long_call_into_another_file_is_followed_only_with_a_known_tensor(folder):
    steps = "".join(
        f"def f{n}(x):\n    {'x = x; ' * 99}\n    return f{n + 1}(x)\n" for n in range(9)
    )
    folder.write(
        {
            "steps.py": f"import torch\n{steps}def f9(x): return torch.ones(2)\n",
            "use.py": """
                import torch
                from steps import f0
                def vague(anything):
                    reveal_type(f0(anything))  # R: is far into another file
                def known(anything):
                    reveal_type(f0(torch.ones(3)))  # R: "2"
            """,
        }
    )
    folder.assert_checks("use.py")


def test_a_bound_that_fires_is_reported():
    tree = "".join(f"def f{n}(x): x.append(1); f{n + 1}(x); f{n + 1}(x)\n" for n in range(30))
    _, found = check(f"def start(anything): f0([])\n{tree}def f30(x): pass")
    assert found and all(each.message.startswith("not fully checked") for each in found)


def test_a_decorator_that_recurs_on_classes_reaches_no_bound():
    assert not check("""
        import inspect
        from absent import Base
        def deprecated(why):
            def decorate(target):
                if inspect.isclass(target):
                    target.__init__ = deprecated(why)(target.__init__)
                return target
            return decorate
        deprecated("old")(Base)
    """)[1]
