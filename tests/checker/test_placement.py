"""The dtype and device of a module's parameters."""

from tests.checking import assert_checks

NET = """
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.layer = nn.Linear(2, 2)
                self.registered = nn.ModuleList([nn.Linear(2, 2)])
                self.listed = [nn.Linear(2, 2)]
                self.plain = torch.zeros(2)
                self.register_buffer("mean", torch.zeros(2))
                self.register_buffer("steps", torch.zeros(2).long())
"""


def test_a_module_is_built_in_float32_on_the_cpu():
    assert_checks("""
        layer, x = nn.Linear(2, 3), torch.zeros(2)
        reveal_type(layer.weight)  # R: Tensor[Float32, "3 2", CPU]
        layer(x.double())  # E: dtype
        layer(x.cuda())  # E: device
    """)


def test_a_move_reaches_what_torch_would_move():
    assert_checks(f"""{NET}
        net = Net().half()
        net.cuda()
        reveal_type(net.layer.bias)  # R: Tensor[Float16, "2", CUDA]
        reveal_type(net.registered[0].bias)  # R: Tensor[Float16, "2", CUDA]
        reveal_type(net.mean)  # R: Tensor[Float16, "2", CUDA]
        reveal_type(net.steps)  # R: Tensor[Long, "2", CUDA]
        reveal_type(net.plain)  # R: Tensor[Float32, "2", CPU]
        reveal_type(net.listed[0].bias)  # R: Tensor[Float32, "2", CPU]
    """)


def test_every_form_of_to():
    assert_checks("""
        def f(like: Tensor[Float16, "", MPS], anything):
            reveal_type(nn.Linear(2, 2).to("cuda", torch.half).bias)  # R: [Float16, "2", CUDA]
            reveal_type(nn.Linear(2, 2).to(dtype=torch.bfloat16).bias)  # R: [BFloat16, "2", CPU]
            reveal_type(nn.Linear(2, 2).to(torch.device("meta")).bias)  # R: [Float32, "2", Meta]
            reveal_type(nn.Linear(2, 2).to(like).bias)  # R: [Float16, "2", MPS]
            reveal_type(nn.Linear(2, 2).to(anything).bias)  # R: [Float, "2"]
            reveal_type(nn.Linear(2, 2).to(device=anything).bias)  # R: [Float32, "2"]
            reveal_type(nn.Linear(2, 2, device="cuda").bias)  # R: [Float32, "2", CUDA]
    """)


def test_a_tensors_move_is_not_in_place():
    assert_checks("""
        layer, x = nn.Linear(2, 2), torch.zeros(2)
        layer.to("cuda")
        x.to("cuda")
        layer(x)  # E: device
    """)


def test_a_device_chosen_at_run_time_is_no_error():
    assert_checks("""
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        layer = nn.Linear(2, 2).to(device)
        layer(torch.zeros(2).to(device)) + torch.ones(2, device=device)
    """)


def test_a_class_alone_is_as_built():
    assert_checks(f"""{NET}
            def forward(self, x: Tensor[Long, "B 2", CPU]):
                reveal_type(self.layer(x.float()))  # R: Tensor[Float32, "B 2", CPU]
                self.layer(x)  # E: dtype
    """)


def test_a_class_alone_follows_its_input():
    assert_checks(f"""{NET}
            def forward(self, x: Tensor[Float16, "B 2", CUDA]):
                reveal_type(self.layer(x) - self.mean)  # R: Tensor[Float16, "B 2", CUDA]
            def generic(self, x: Tensor[SameFloat, "B 2", SameDevice]):
                return self.registered[0](self.layer(x))
    """)


def test_what_a_move_would_leave_behind_is_an_error():
    assert_checks(f"""{NET}
            def attribute(self, x: Tensor[Float32, "B 2", CUDA]):
                return self.layer(x) + self.plain  # E: device
            def plain_list(self, x: Tensor[Float32, "B 2", SameDevice]):
                return self.listed[0](self.layer(x))  # E: device
            def factory(self, x: Tensor[Float32, "B 2", SameDevice]):
                return self.layer(x) + torch.ones(2)  # E: device
    """)


def test_one_cast_must_suit_the_whole_module():
    assert_checks(f"""{NET}
            def forward(self, x: Tensor[Float16, "B 2"]):
                return self.registered[0](self.layer(x).float())  # E: dtype
    """)


def test_a_module_passed_in_may_be_anywhere():
    assert_checks("""
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.layer = nn.Linear(2, 3)
            def forward(self, x):
                return self.layer(x)
        def f(net: Net, x: Tensor[Float16, "B 2", CUDA]):
            reveal_type(net(x))  # R: "B 3"
    """)


def test_the_device_of_a_parameter_can_be_asked_for():
    assert_checks("""
        layer = nn.Linear(2, 2).cuda()
        reveal_type(torch.zeros(2, device=next(layer.parameters()).device))  # R: CUDA
    """)


def test_torchs_defaults_place_new_modules():
    assert_checks("""
        with torch.device("cuda"):
            reveal_type(nn.Linear(2, 2).bias)  # R: Tensor[Float32, "2", CUDA]
    """)
    assert_checks("""
        torch.set_default_dtype(torch.float64)
        reveal_type(nn.Linear(2, 2).bias)  # R: Tensor[Float64, "2", CPU]
        def elsewhere(x: Tensor[Float64, "2"]):
            return x @ torch.zeros(2)
    """)
