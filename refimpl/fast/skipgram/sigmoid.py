"""The logistic function for kernels. A call to exp would stop their loops from vectorising."""

import numpy as np

from refimpl.fast.runtime.compile import kernel


@kernel
def fast_sigmoid(x: np.float32) -> np.float32:
    """Return 1 / (1 + exp(-x)) to five decimals, from sums, products and one division."""
    f32 = np.float32
    t = min(max(x, f32(-16)), f32(16)) * f32(-1 / 16)
    e = f32(1 / 6) + t * (f32(1 / 24) + t * f32(1 / 120))
    e = f32(1) + t * (f32(1) + t * (f32(1 / 2) + t * e))  # Taylor's series for exp(t)
    for _ in range(4):  # exp(-x) = exp(t) ** 16
        e *= e
    return f32(1) / (f32(1) + e)
