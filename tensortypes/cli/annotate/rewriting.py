"""Putting annotations into a file, and leaving every other byte as it is."""

from collections.abc import Mapping

import libcst as cst
import libcst.matchers as m
from libcst.metadata import MetadataWrapper, PositionProvider

from tensortypes.cli.annotate.functions import RESULT
from tensortypes.cli.annotate.imports import Imports
from tensortypes.cli.annotate.signatures import Signature
from tensortypes.cli.failure import Failure

# A file's own longest line stands for its limit, within what formatters commonly allow.
_NARROWEST, _WIDEST = 88, 120
_PARTS = ("posonly_params", "posonly_ind", "params", "star_arg", "kwonly_params", "star_kwarg")


def rewrite(source: bytes, signatures: Mapping[int, Signature], reserved: set[str]) -> bytes:
    """`signatures` go by the line of each `def`. No name in `reserved` is imported.

    Raises `Failure`.
    """
    try:
        module = cst.parse_module(source)
    except (cst.ParserSyntaxError, RecursionError) as error:
        raise Failure(f"libcst cannot parse it: {str(error).splitlines()[0]}") from None
    if module.bytes != source:
        raise Failure("libcst would also change other parts of it")
    imports = Imports(module, reserved)
    annotator = _Annotator(module, signatures, imports)
    return imports.added_to(MetadataWrapper(module, unsafe_skip_copy=True).visit(annotator)).bytes


class _Annotator(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(
        self, module: cst.Module, signatures: Mapping[int, Signature], imports: Imports
    ) -> None:
        super().__init__()
        self.module = module
        self.annotations = {line: one.written(imports.spell) for line, one in signatures.items()}
        longest = max(map(len, module.code.splitlines()), default=0)
        self.width = min(max(longest, _NARROWEST), _WIDEST)
        self.lines = module.code.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def leave_FunctionDef(
        self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef
    ) -> cst.FunctionDef:
        start = self.get_metadata(PositionProvider, original_node).start
        slots = self.annotations.get(start.line)
        if not slots:
            return updated_node
        parameters = updated_node.params
        groups = {
            group: [self._parameter(one, slots) for one in getattr(parameters, group)]
            for group in ("posonly_params", "params", "kwonly_params")
        }
        node = updated_node.with_changes(params=parameters.with_changes(**groups))
        if RESULT in slots:
            node = node.with_changes(returns=self._annotation(slots[RESULT], node.returns))
        return self._wrapped(node, self.lines[start.line - 1][: start.column])

    def _parameter(self, node: cst.Param, slots: Mapping[str, str]) -> cst.Param:
        if node.name.value not in slots:
            return node
        annotation = self._annotation(slots[node.name.value], node.annotation)
        equal = node.equal
        if node.annotation is None and isinstance(equal, cst.AssignEqual):
            sides = (equal.whitespace_before, equal.whitespace_after)
            equal = cst.AssignEqual() if all(side.empty for side in sides) else equal
        return node.with_changes(annotation=annotation, equal=equal)

    def _annotation(self, text: str, old: cst.Annotation | None) -> cst.Annotation:
        expression = cst.parse_expression(text)
        if old is None:
            return cst.Annotation(expression)
        brackets = {"lpar": old.annotation.lpar, "rpar": old.annotation.rpar}
        return old.with_changes(annotation=expression.with_changes(**brackets))

    def _wrapped(self, node: cst.FunctionDef, indent: str) -> cst.FunctionDef:
        """A signature that has grown too long gets a line for each parameter."""
        header = node.with_changes(
            body=cst.SimpleStatementSuite([]),
            decorators=(),
            leading_lines=(),
            lines_after_decorators=(),
        )
        lines = self.module.code_for_node(header).removesuffix(self.module.default_newline)
        text = lines.removesuffix(" pass")
        parameters = node.params
        parts = parameters.children
        # A comment at the end, such as `# type: ignore`, is tied to the line of the `def`.
        ending = node.body.header if isinstance(node.body, cst.IndentedBlock) else None
        widest = max(len((indent + line).expandtabs(4)) for line in text.splitlines())
        if widest <= self.width or not parts or ending is None or ending.comment:
            return node
        if m.findall(header, m.Comment()):
            return node

        def line_break(inner: bool) -> cst.ParenthesizedWhitespace:
            step = cst.SimpleWhitespace(self.module.default_indent if inner else "")
            return cst.ParenthesizedWhitespace(indent=True, last_line=step)

        def broken(part: object) -> object:
            if isinstance(part, list | tuple):
                return [broken(one) for one in part]
            if not isinstance(part, cst.CSTNode):
                return part
            comma = cst.Comma(whitespace_after=line_break(part is not parts[-1]))
            if isinstance(part, cst.Param):
                part = part.with_changes(whitespace_after_param=cst.SimpleWhitespace(""))
            return part.with_changes(comma=comma)

        changes = {field: broken(getattr(parameters, field)) for field in _PARTS}
        return node.with_changes(
            whitespace_before_params=line_break(True), params=parameters.with_changes(**changes)
        )
