"""Runs distilgpt2's linear layers on packed float, bf16 and int8 weights: their speed and error.

Usage: python distilgpt2.py LIBKERF.so
It needs numpy, safetensors, huggingface_hub, and tokenizers 1.
"""

import ctypes
import sys
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Array = NDArray[np.generic]
Floats = NDArray[np.float32]
Layer = Callable[[Floats], Floats]
ROW_MAJOR, NO_TRANS, PACKED, B_MATRIX, FIXED_OFFSET = 101, 111, 151, 162, 173
ZERO, ONE = ctypes.c_float(0), ctypes.c_float(1)
TEXT = (
    "A library for linear algebra spends most of its time on one operation, the product of two "
    "matrices. It cuts them into blocks that fit the caches, copies each block so that it can be "
    "read in order, and keeps a small tile of the result in registers while it adds up the terms. "
    "Little else matters."
)

if len(sys.argv) != 2:
    sys.exit(__doc__)
kerf = ctypes.CDLL(sys.argv[1])


def call(name: str, *arguments: object) -> int:
    function = getattr(kerf, "cblas_" + name)
    function.restype = ctypes.c_size_t
    return int(function(*[x.ctypes if isinstance(x, np.ndarray) else x for x in arguments]))


def pack(gemm: str, weights: Array, *alpha: ctypes.c_float) -> Array:
    k, n = weights.shape
    packed = np.empty(call(gemm + "_pack_get_size", B_MATRIX, 1, n, k), np.uint8)
    call(gemm + "_pack", ROW_MAJOR, B_MATRIX, NO_TRANS, 1, n, k, *alpha, weights, n, packed)
    return packed


def to_bf16(x: Floats) -> Array:
    halves = np.empty(x.shape, np.uint16)
    call("sbstobf16", x.size, x, 1, halves, 1)
    return halves


def float_layer(weights: Floats, bf16: bool = False) -> Layer:
    k, n = weights.shape
    gemm, alpha = ("gemm_bf16bf16f32", [ONE]) if bf16 else ("sgemm", [])
    packed = pack(gemm, to_bf16(weights)) if bf16 else pack(gemm, weights, ONE)

    def layer(x: Floats) -> Floats:
        y, a = np.empty((len(x), n), np.float32), to_bf16(x) if bf16 else x
        sizes = ROW_MAJOR, NO_TRANS, PACKED, len(x), n, k
        call(gemm + "_compute", *sizes, *alpha, a, k, packed, 0, ZERO, y, n)
        return y

    return layer


def int8_layer(weights: Floats, bits: int = 8) -> Layer:
    """Each output has a scale for its weights, and each token one for its activations."""
    (k, n), middle = weights.shape, 1 << bits - 1
    scales = np.abs(weights).max(axis=0) / 127
    packed = pack("gemm_s8u8s32", np.rint(weights / scales).astype(np.int8))

    def layer(x: Floats) -> Floats:
        steps = np.abs(x).max(axis=1, keepdims=True) / (middle - 1)
        a, y = np.rint(x / steps + middle).astype(np.uint8), np.empty((len(x), n), np.int32)
        sizes = ROW_MAJOR, NO_TRANS, PACKED, FIXED_OFFSET, len(x), n, k
        operands = a, k, -middle, packed, 0, 0
        call("gemm_s8u8s32_compute", *sizes, ONE, *operands, ZERO, y, n, np.zeros(1, np.int32))
        result: Floats = y.astype(np.float32)
        result *= steps
        result *= scales
        return result

    return layer


def numpy_layer(weights: Floats) -> Layer:
    return lambda x: x @ weights


def inputs_of_layers(model: dict[str, Floats], tokens: list[int]) -> list[tuple[Floats, Floats]]:
    """Runs the model in NumPy. Returns the weights of each linear layer, and what reaches it."""
    seen = []

    def linear(name: str, x: Floats) -> Floats:
        seen.append((model[name + ".weight"], np.ascontiguousarray(x, np.float32)))
        return x @ model[name + ".weight"] + model[name + ".bias"]

    def norm(name: str, x: Floats) -> Floats:
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * model[name + ".weight"] + model[name + ".bias"]

    x = model["wte.weight"][tokens] + model["wpe.weight"][: len(tokens)]
    for h in (f"h.{block}." for block in range(6)):
        heads = linear(h + "attn.c_attn", norm(h + "ln_1", x)).reshape(len(x), 3, 12, 64)
        q, k, v = heads.transpose(1, 2, 0, 3)
        scores = np.where(np.tri(len(x)), q @ k.transpose(0, 2, 1) / 8, -np.inf)
        shares = np.exp(scores - scores.max(2, keepdims=True))
        attended = shares / shares.sum(2, keepdims=True) @ v
        x = x + linear(h + "attn.c_proj", attended.transpose(1, 0, 2).reshape(x.shape))
        u = linear(h + "mlp.c_fc", norm(h + "ln_2", x))
        x = x + linear(h + "mlp.c_proj", u / 2 * (1 + np.tanh(0.79788456 * (u + 0.044715 * u**3))))
    return seen


def milliseconds(layers: list[Layer], inputs: list[Floats]) -> float:
    def run() -> list[Floats]:
        return [layer(x) for layer, x in zip(layers, inputs, strict=True)]

    return 1000 * min(timeit.repeat(run, number=1, repeat=15))


def main() -> None:
    download = partial(hf_hub_download, "distilbert/distilgpt2")
    stored = load_file(download("model.safetensors"))
    model = {name.removeprefix("transformer."): array for name, array in stored.items()}
    tokens = Tokenizer.from_file(download("tokenizer.json")).compile().encode(TEXT).ids
    weights, inputs = zip(*inputs_of_layers(model, tokens), strict=True)
    exact = [x.astype(float) @ w.astype(float) for w, x in zip(weights, inputs, strict=True)]
    ways: dict[str, Callable[[Floats], Layer]] = {
        "NumPy": numpy_layer,
        "float": float_layer,
        "bf16": partial(float_layer, bf16=True),
        "int8": int8_layer,
        "int8, 7-bit inputs": partial(int8_layer, bits=7),
    }
    print(
        f"{len(weights)} layers          ms, 1 token  ms, {len(tokens)} tokens  mean error  worst"
    )
    for name, make in ways.items():
        layers = [make(w) for w in weights]
        one, whole = (
            milliseconds(layers, [x[-rows:] for x in inputs]) for rows in (1, len(tokens))
        )
        errors = [
            np.linalg.norm(layer(x) - y) / np.linalg.norm(y)
            for layer, x, y in zip(layers, inputs, exact, strict=True)
        ]
        print(f"{name:18} {one:11.2f} {whole:14.1f} {np.mean(errors):11.1e} {max(errors):8.1e}")


main()
