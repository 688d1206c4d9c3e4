"""How many numbers a SIMD instruction works on.

The variable `REFIMPL_SIMD` overrides the processor: 256 or 512 bits, or `off` for the plain route.
"""

import os

from llvmlite.binding import get_host_cpu_features

_DETECTED = "512" if get_host_cpu_features().get("avx512f") else "256"
SIMD = os.environ.get("REFIMPL_SIMD") or _DETECTED
if SIMD not in ("256", "512", "off"):
    raise ValueError(f"REFIMPL_SIMD must be 256, 512 or off, not {SIMD!r}")

LANES = 32 if SIMD == "512" else 16  # of float32: two registers' worth
DOUBLE_LANES = 8  # of float64
