"""A remembered call gives what running it again would give."""

from tests.checking import assert_checks, check

# Twelve statements make a function worth remembering.
LONG = "; ".join(["x = x + 1"] * 12)


def test_a_repeated_call_is_paid_for_once():
    tree = "".join(f"def f{n}(x): {LONG}; return f{n + 1}(x) + f{n + 1}(x)\n" for n in range(30))
    _, found = check(f"{tree}def f30(x): return x\nreveal_type(f0(torch.zeros(2)))")
    assert [each.message for each in found] == ['Revealed tensor is Tensor[Float32, "2", CPU]']


def test_a_change_to_what_the_call_reads_is_seen():
    assert_checks(f"""
        class Box: pass
        box, width = Box(), 2
        box.rows = 1
        def grow(x):
            {LONG}
            return x.expand(box.rows, width)
        x = torch.zeros(1)
        grow(x), grow(x), grow(x)
        box.rows = 3
        reveal_type(grow(x))  # R: "3 2"
        width = 5
        reveal_type(grow(x))  # R: "3 5"
    """)


def test_autocast_and_options_are_part_of_the_key():
    assert_checks(f"""
        def product(x):
            {LONG}
            x = x.cuda() if torch.cuda.is_available() else x
            return x @ x
        x = torch.zeros(2, 2)
        if not torch.cuda.is_available():
            product(x), product(x), product(x)
            with torch.autocast("cpu"):
                reveal_type(product(x))  # R: [BFloat16, "2 2", CPU]
        else:
            reveal_type(product(x))  # R: [Float32, "2 2", CUDA]
    """)


def test_each_call_gets_a_result_and_unknown_sizes_of_its_own():
    assert_checks(f"""
        def positives(x):
            {LONG}
            return x[x > 0]
        x = torch.rand(9)
        positives(x), positives(x)
        a, b = positives(x), positives(x)
        a.unsqueeze_(0)
        a.view(4), b.view(5)
        reveal_type(b)  # R: "5"
    """)


def test_a_call_with_an_effect_is_run_each_time():
    assert_checks(f"""
        def keep(x, seen):
            {LONG}
            seen.append(x)
        seen, x = [], torch.zeros(2)
        keep(x, seen), keep(x, seen), keep(x, seen), keep(x, seen)
        reveal_type(torch.stack(seen))  # R: "4 2"
    """)


def test_a_call_that_passed_under_doubt_is_still_judged_later():
    assert_checks(f"""
        def square(x):
            {LONG}
            return x @ x  # E: shape
        x = torch.rand(2, 3)
        if x.sum() > 0:
            square(x), square(x), square(x)
        square(x)
    """)
