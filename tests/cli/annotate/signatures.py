import ast
import re


def signatures(text):
    """Each signature on one line, with `Tensor[Long, "B"]` shortened to `Long[B]`."""
    found = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef):
            result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
            whole = f"({ast.unparse(node.args)}){result}"
            found[node.name] = re.sub(r"Tensor\[(\w+), '(.*?)'\]", r"\1[\2]", whole)
    return found
