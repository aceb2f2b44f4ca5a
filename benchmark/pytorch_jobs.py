"""The layers of a transformer in PyTorch, in each type, for demo.py. They know nothing of Kerf."""

from collections.abc import Callable, Iterator

import torch
from job_server import serve
from torch.nn import TransformerEncoderLayer
from torch.nn.functional import linear, scaled_dot_product_attention

TYPES = {"float": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def size_of(result: torch.Tensor) -> float:
    return float(result.float().abs().mean())


def jobs_in(name: str) -> Iterator[tuple[str, Callable[[], float]]]:
    kind = TYPES[name]
    weights, tokens = (torch.randn(3072, 768) / 28).to(kind), torch.randn(2, 64, 768).to(kind)
    heads = torch.randn(3, 2, 12, 256, 64).to(kind)
    encoder = TransformerEncoderLayer(768, 12, batch_first=True, dtype=kind).eval()
    yield f"one_token_{name}", lambda: size_of(linear(tokens[0, :1], weights))
    yield f"linear_{name}", lambda: size_of(linear(tokens, weights))
    yield f"attention_{name}", lambda: size_of(scaled_dot_product_attention(*heads))
    yield f"encoder_{name}", lambda: size_of(encoder(tokens))


if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.inference_mode():
        serve(dict(job for name in TYPES for job in jobs_in(name)))
