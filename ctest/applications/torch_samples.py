"""PyTorch's linear algebra, on the samples that it ships for its own tests, in every type."""

import warnings

PRODUCTS = """addbmm addmm addmv addr baddbmm bmm cdist corrcoef cov dot einsum inner kron matmul mm
    mv matrix_exp outer tensordot vdot __rmatmul__ cholesky cholesky_inverse cholesky_solve geqrf
    logdet lu lu_solve ormqr pinverse qr svd triangular_solve nn.functional.linear
    nn.functional.bilinear nn.functional.conv2d nn.functional.scaled_dot_product_attention"""


def determined(name, result):
    """The part of a result that the mathematics fixes: no signs or phases of vectors."""
    if name in ("svd", "linalg.svd"):
        u, values, v = result
        count = values.shape[-1]
        v = v[..., :count].mH if name == "svd" else v[..., :count, :]
        return values, u[..., :count] * values.unsqueeze(-2) @ v
    if name in ("linalg.eig", "linalg.eigh"):
        return result[0], result[1].abs()
    return result


def arrays(result):
    import torch

    parts = result if isinstance(result, tuple | list) else [result]
    for_numpy = {torch.bfloat16: torch.float32, torch.complex32: torch.complex64}
    return tuple(part.to(for_numpy.get(part.dtype, part.dtype)).numpy(force=True) for part in parts)


def torch_calls():
    import torch
    from torch.testing._internal.common_methods_invocations import op_db

    warnings.simplefilter("ignore")
    x = torch.tensor([1 + 2j, 3j])
    yield "x @ x", arrays(x @ x)
    for op in op_db:
        if not op.name.startswith("linalg.") and op.name not in PRODUCTS.split():
            continue
        for kind in sorted(op.supported_dtypes("cpu"), key=str):
            torch.manual_seed(0)
            for sample in op.sample_inputs("cpu", kind):
                result = op(sample.input, *sample.args, **sample.kwargs)
                yield (
                    f"{op.name} {op.variant_test_name} {kind}",
                    arrays(determined(op.name, result)),
                )
