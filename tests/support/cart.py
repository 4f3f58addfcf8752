"""A small Python project with real tests, quick enough to run a hundred times."""

TESTS = "python -S -m unittest"


def cart(rate=2, fee=0):
    padding = "".join(f"LIMIT_{number} = {number}\n" for number in range(8))
    return f"FEE = {fee}\n{padding}\n\ndef total(count):\n    return count * {rate}\n{padding.lower()}"


def suite(**checks):
    """A test for each keyword, which asserts its value."""
    cases = "".join(f"    def {name}(self):\n        self.assertTrue({check})\n" for name, check in checks.items())
    return f"import unittest\nimport cart\nclass Cart(unittest.TestCase):\n{cases}"


FILES = {"cart.py": cart(), "test_cart.py": suite(test_total="cart.total(3) == 6"), ".gitignore": "*.pyc\n.venv\n"}
