"""Cuts an annotation down to what it says of tensors, which is what the hooks check by default."""

from dataclasses import replace
from types import NoneType

from tensortypes.runtime import nodes
from tensortypes.runtime.nodes import ANYTHING, Node


def tensor_part(node: Node) -> Node:
    """`ANYTHING` for a plain hint. A bare `torch.Tensor` is one: much working code bends it."""
    return _cut(node, {})


def _cut(node: Node, recursive: dict[Node, Node]) -> Node:
    if not _describes_tensors(node):
        return ANYTHING
    match node:
        case nodes.Both():
            first, second = _cut(node.first, recursive), _cut(node.second, recursive)
            return first if second is ANYTHING else nodes.Both(node.text, first, second)
        case nodes.Each():
            classes = (list, tuple) if node.classes == (list,) else node.classes
            return replace(node, classes=classes, element=_cut(node.element, recursive))
        case nodes.Fields():
            return replace(node, fields=tuple(_cut(field, recursive) for field in node.fields))
        case nodes.Entries():
            return replace(node, key=_cut(node.key, recursive), value=_cut(node.value, recursive))
        case nodes.Keys():
            parts = {name: _cut(field, recursive) for name, field in node.fields.items()}
            fields = {name: part for name, part in parts.items() if part is not ANYTHING}
            return replace(node, fields=fields, required=node.required.intersection(fields))
        case nodes.Choice():
            return _cut_choice(node, recursive)
        case nodes.Again() if node not in recursive:
            again = recursive[node] = nodes.Again(node.text)
            again.target.append(_cut(node.target[0], recursive))
    return recursive.get(node, node)


def _cut_choice(node: nodes.Choice, recursive: dict[Node, Node]) -> Node:
    """Plain alternatives stay, since they may excuse a tensor that the others refuse."""
    parts = [_cut(option, recursive) for option in node.options]
    options = tuple(o if p is ANYTHING else p for o, p in zip(node.options, parts, strict=True))
    if ANYTHING not in parts and set(node.plain) <= {NoneType}:
        return replace(node, options=options)
    only = tuple(cls for part in parts if part is not ANYTHING for cls in _outer_classes(part))
    return replace(node, options=options, only=only)


def _outer_classes(node: Node) -> tuple[type, ...]:
    match node:
        case nodes.Array():
            return (node.cls,)
        case nodes.Each() | nodes.Fields() | nodes.Entries() | nodes.Keys():
            return node.classes
        case nodes.Both():
            return _outer_classes(node.first)
    return (object,)


def _describes_tensors(node: Node) -> bool:
    return any(
        isinstance(part, nodes.Jaxtyped) or (isinstance(part, nodes.Array) and not part.bare)
        for part in nodes.walk(node, through_recursion=True)
    )
