"""Which argument gave a variable its value, for a message about the result.

It is read from the annotations, since a wrapper lets go of the arguments before the call.
"""

from collections.abc import Iterator

from tensortypes.runtime import nodes
from tensortypes.runtime.bindings import RELEASED, Site
from tensortypes.runtime.nodes import Key, Node
from tensortypes.runtime.signatures import NoDefault, Signature
from tensortypes.spec.grammar import Name


def origin_of(key: Key, signature: Signature) -> Site | None:
    """None if any of several arguments may have given it."""
    places = [
        place
        for p in signature.parameters
        for place in _places(key, p.name, p.node, certain=p.default is NoDefault)
    ]
    certain = next((site for site, is_certain in places if is_certain), None)
    return certain or (places[0][0] if len(places) == 1 else None)


def attribute_site(name: Name) -> Site:
    return Site(f"self.{name.name}", nodes.ANYTHING, RELEASED)


def _places(key: Key, label: str, node: Node, certain: bool) -> Iterator[tuple[Site, bool]]:
    """Where the variable stands, and whether every call binds it there."""
    match node:
        case nodes.Array(spec=spec) if key[0] == "size" and spec.shape:
            before, after = spec.shape.before, spec.shape.after
            for index, axis in (*enumerate(before), *enumerate(after, -len(after))):
                if axis.size == key[1]:
                    yield Site(label, node, RELEASED, index), certain and not axis.broadcast
        case nodes.Array() if key in nodes.keys_of(node):
            yield Site(label, node, RELEASED), certain and key[0] != "loose"
        case nodes.Both():
            yield from _places(key, label, node.first, certain)
        case nodes.Choice():
            for option in node.options:
                yield from _places(key, label, option, False)
        case nodes.Fields():
            for index, field in enumerate(node.fields):
                yield from _places(key, f"{label}[{index}]", field, certain)
        case nodes.Keys():
            for name, field in node.fields.items():
                present = certain and name in node.required
                yield from _places(key, f"{label}[{name!r}]", field, present)
        case nodes.Each(element=item) | nodes.Entries(value=item):
            yield from _places(key, f"an item of {label}", item, False)
