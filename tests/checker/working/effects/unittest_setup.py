import torch
import torch.nn as nn
import unittest


class T(unittest.TestCase):
    width = 4

    @classmethod
    def setUpClass(cls):
        cls.width = 8
        torch.set_default_dtype(torch.float64)

    def test_it(self):
        nn.Linear(self.width, 2)(torch.randn(8, dtype=torch.float64))

    def test_raises(self):
        with self.assertRaises(RuntimeError):
            torch.zeros(2) + torch.zeros(3)


r = unittest.TestResult()
unittest.defaultTestLoader.loadTestsFromTestCase(T).run(r)
assert r.wasSuccessful()
