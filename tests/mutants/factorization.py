"""Plausible mistakes in the factorization methods and FastRP."""

MUTANTS = [
    (
        "NetMF drops its logarithm",
        "fast/linalg/square.py",
        "np.log(np.maximum(rows, 1, out=rows), out=rows)",
        "np.maximum(rows - 1, 0, out=rows)",
        "factorization/test_pointwise.py",
    ),
    (
        "Katz omits the first step",
        "factorization/hope.py",
        "geometric_series(decay * A) @ threaded(decay * A)",
        "geometric_series(decay * A)",
        "factorization/test_hope.py",
    ),
    ("FastRP turns hubs up", "fastrp.py", "logs = power *", "logs = -power *", "test_fastrp.py"),
]
