"""The Transformer, and the stacks of layers that are its encoder and decoder."""

from tensortypes.ops.context import Context
from tensortypes.ops.layers.arguments import Factory, size_of
from tensortypes.ops.layers.declaring import (
    REQUIRED,
    Arguments,
    constructor,
    is_stock,
    keeps_types,
)
from tensortypes.ops.layers.features import need_features
from tensortypes.ops.layers.masks import need_mask_dtypes
from tensortypes.ops.layers.transformer_layers import FEED_FORWARD, LAYER, OPTIONS, as_added
from tensortypes.ops.registry import layer, rule
from tensortypes.ops.values import UNKNOWN, External, ListValue, Many, ObjectValue, Scalar, Value
from tensortypes.spec.devices import ANY_DEVICE
from tensortypes.spec.dtypes import FLOAT
from tensortypes.spec.tensors import TensorValue

# The layers of a deeper stack are all stood for by one.
_MOST_LAYERS = 6


def _store_stack(cx: Context, self: ObjectValue, given: Arguments) -> None:
    model = given.pop("encoder_layer" if "encoder_layer" in given else "decoder_layer")
    given["num_layers"] = count = size_of(given["num_layers"])
    clones: tuple[Value, ...] | Many
    if isinstance(count, int) and count <= _MOST_LAYERS:
        clones = tuple(cx.clone(model) for _ in range(count))
    else:
        clones = Many(cx.clone(model), count)
    if "enable_nested_tensor" in given:
        given["use_nested_tensor"] = Scalar(bool)
    cx.assign(self, layers=cx.call("nn.ModuleList", ListValue(clones)), **given)


def _run_stack(cx: Context, self: ObjectValue, x: Value, *args: Value, **kwargs: Value) -> Value:
    layers = _modules_in(cx, self["layers"])
    if isinstance(layers, Many):
        # torch's own layer gives what it was given; a user's must show that it does.
        x = cx.invoke(layers.element, x, *args, **kwargs)
        if not is_stock(layers.element):
            again = cx.invoke(layers.element, x, *args, **kwargs)
            x = x if _same_type(x, again) else UNKNOWN
    else:
        for each in layers:
            x = cx.invoke(each, x, *args, **kwargs)
            if x is UNKNOWN and is_stock(each):
                # The layer has reported an error, which the later ones must not repeat.
                return x
    return x if self["norm"] is None else cx.invoke(self["norm"], x)


def _modules_in(cx: Context, container: Value) -> tuple[Value, ...] | Many:
    listed = cx.invoke(External("builtins.list"), container)
    content = listed.content if isinstance(listed, ListValue) else None
    return content if isinstance(content, tuple | Many) else Many(UNKNOWN)


def _same_type(left: Value, right: Value) -> bool:
    if not (isinstance(left, TensorValue) and isinstance(right, TensorValue)):
        return False
    return (left.dtype, left.shape, left.device) == (right.dtype, right.shape, right.device)


def _hinted(mask: Value, padding: Value, is_causal: Value) -> tuple[Value, Value]:
    """The mask and the `is_causal` that a stack hands to its layers.

    Without a hint, torch compares the mask with a causal one. If they are equal and there is no
    padding mask, its attention uses a causal kernel and never reads the mask. So a mask that may be
    causal must have the right shape, but may have any device and precision.
    """
    if is_causal is not None:
        return mask, is_causal
    if not isinstance(mask, TensorValue) or isinstance(padding, TensorValue) or mask.least_rank > 2:
        return mask, False
    dtype = mask.dtype | FLOAT if mask.dtype.overlaps(FLOAT) else mask.dtype
    return mask.but(dtype, device=ANY_DEVICE), False


@rule("nn.TransformerEncoder.forward")
def encoder(
    cx: Context,
    self: ObjectValue,
    src: Value,
    mask: Value = None,
    src_key_padding_mask: Value = None,
    is_causal: Value = None,
) -> Value:
    need_mask_dtypes(mask=mask, src_key_padding_mask=src_key_padding_mask)
    mask, is_causal = _hinted(mask, src_key_padding_mask, is_causal)
    return _run_stack(
        cx,
        self,
        src,
        src_mask=as_added(mask),
        src_key_padding_mask=as_added(src_key_padding_mask),
        is_causal=is_causal,
    )


@rule("nn.TransformerDecoder.forward")
def decoder(
    cx: Context,
    self: ObjectValue,
    tgt: Value,
    memory: Value,
    tgt_mask: Value = None,
    memory_mask: Value = None,
    tgt_key_padding_mask: Value = None,
    memory_key_padding_mask: Value = None,
    tgt_is_causal: Value = None,
    memory_is_causal: Value = False,
) -> Value:
    tgt_mask, tgt_is_causal = _hinted(tgt_mask, tgt_key_padding_mask, tgt_is_causal)
    return _run_stack(
        cx,
        self,
        tgt,
        memory,
        tgt_mask=tgt_mask,
        memory_mask=memory_mask,
        tgt_key_padding_mask=tgt_key_padding_mask,
        memory_key_padding_mask=memory_key_padding_mask,
        tgt_is_causal=tgt_is_causal,
        memory_is_causal=memory_is_causal,
    )


def _store_transformer(cx: Context, self: ObjectValue, given: Arguments) -> None:
    given["d_model"] = width = size_of(given["d_model"])
    shared = {name: given[name] for name in ("bias", "device", "dtype")}
    for side in ("encoder", "decoder"):
        if (stack := given[f"custom_{side}"]) is None:
            name = f"nn.Transformer{side.title()}"
            model = cx.call(f"{name}Layer", *(given[key] for key in LAYER))
            norm = cx.call("nn.LayerNorm", width, given["layer_norm_eps"], **shared)
            stack = cx.call(name, model, given[f"num_{side}_layers"], norm)
        cx.assign(self, **{side: stack})
    cx.assign(self, d_model=width, nhead=given["nhead"], batch_first=given["batch_first"])


@rule("nn.Transformer.forward")
def transformer(
    cx: Context,
    self: ObjectValue,
    src: Value,
    tgt: Value,
    src_mask: Value = None,
    tgt_mask: Value = None,
    memory_mask: Value = None,
    src_key_padding_mask: Value = None,
    tgt_key_padding_mask: Value = None,
    memory_key_padding_mask: Value = None,
    src_is_causal: Value = None,
    tgt_is_causal: Value = None,
    memory_is_causal: Value = False,
) -> Value:
    need_features(cx, src, -1, "d_model", self["d_model"], name="src")
    need_features(cx, tgt, -1, "d_model", self["d_model"], name="tgt")
    masks = {"mask": src_mask, "src_key_padding_mask": src_key_padding_mask}
    return cx.invoke(
        self["decoder"],
        tgt,
        cx.invoke(self["encoder"], src, **masks, is_causal=src_is_causal),
        tgt_mask=tgt_mask,
        memory_mask=memory_mask,
        tgt_key_padding_mask=tgt_key_padding_mask,
        memory_key_padding_mask=memory_key_padding_mask,
        tgt_is_causal=tgt_is_causal,
        memory_is_causal=memory_is_causal,
    )


@rule("nn.Transformer.generate_square_subsequent_mask")
def square_subsequent_mask(
    cx: Context, sz: Value, device: Value = None, dtype: Value = None
) -> Value:
    return Factory(cx, device, dtype).tensor((size_of(sz),) * 2)


layer("nn.Transformer", "nn.TransformerEncoder", "nn.TransformerDecoder")
keeps_types("Transformer", "_reset_parameters")
constructor(
    "TransformerEncoder",
    _store_stack,
    encoder_layer=REQUIRED,
    num_layers=REQUIRED,
    norm=None,
    enable_nested_tensor=True,
    mask_check=True,
)
constructor(
    "TransformerDecoder", _store_stack, decoder_layer=REQUIRED, num_layers=REQUIRED, norm=None
)
constructor(
    "Transformer",
    _store_transformer,
    d_model=512,
    nhead=8,
    num_encoder_layers=6,
    num_decoder_layers=6,
    **FEED_FORWARD,
    custom_encoder=None,
    custom_decoder=None,
    **OPTIONS,
)
