from typing import Annotated, TypeAlias, TypeVar

_T = TypeVar("_T")

# Outside the contract, though torch may let it pass: reported as tensor-strict.
# contracts/tolerance.py says which releases do.
Tolerated: TypeAlias = Annotated[_T, "tolerated"]
