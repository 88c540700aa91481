"""Telling a decorator or a call by its last name, where imports are not followed."""

import ast


def last_name(node: ast.expr) -> str:
    """`script`, for `torch.jit.script` and for `torch.jit.script(f)`."""
    match node:
        case ast.Call(func=called):
            return last_name(called)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""
