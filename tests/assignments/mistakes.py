"""For each task, a change to its solution that a student might plausibly make."""

MISTAKES = {
    1: {
        "by_hand": ("total = 1 / W1 + 1 / W2 + 1 / W3", "total = W1 + W2 + W3"),
        "propagate": ("~known & (degrees > 0)", "degrees > 0"),
        "harmonic": ("~known & np.isin(component, component[known])", "~known"),
        "first_hits": (", p=A.data[row] / A.data[row].sum()", ""),
        "homophily": (
            "np.bincount(classes, A.sum(axis=1)) / A.sum()",
            "np.bincount(classes) / len(classes)",
        ),
    },
    2: {
        "by_hand": ("1 / (1 / W1 + 1 / W2)", "W1 + W2"),
        "resistances": ("np.where(component[:, None] == component, R, np.inf)", "R"),
        "resistance_vectors": ("np.sqrt(values[1 : dim + 1])", "values[1 : dim + 1]"),
        "hard_negatives": (" & (A.toarray() == 0)", ""),
        "reciprocal_rank": (" + (rivals == edges).sum(axis=1) / 2", ""),
    },
    3: {
        "by_hand": ("(W2 + W3)", "(W2 + W3 + 5)"),
        "pattern_matrix": ("totals = allowed.sum", "totals = A.toarray().sum"),
        "pattern_walks": ("(walks[:, step - 1] >= 0) & ", ""),
        "pair_counts": ("right >= 0", "right >= -1"),
        "best_scores": ("(N @ same)", "N.sum(axis=1, keepdims=True)"),
    },
    4: {
        "by_hand": ("np.ceil", "np.floor"),
        "signatures": ("rng.normal(size", "rng.uniform(-1, 1, size"),
        "estimated_cosines": ("np.cos(np.pi * (1 - agreement) / 2)", "agreement"),
        "build_index": ("(place, part.tobytes())", "part.tobytes()"),
        "varied_top": (".max(axis=1)", ".mean(axis=1)"),
    },
    5: {
        "by_hand": ("0.2 * (H2 - 1)", "H2 - 1"),
        "edge_softmax": ("largest[owners]", "scores.max()"),
        "attend": ("(H @ a)[owners] + (H @ b)[others]", "(H @ b)[owners] + (H @ a)[others]"),
        "turning_scores": ("x * angles.cos() - y", "x * angles.cos() + y"),
        "cycle": ("1.5 / np.sin(angle / 2)", "3"),
    },
    6: {
        "paired_interval": ("ddof=1", "ddof=0"),
        "rewire": ("[:: 1 - 2 * flip]", ""),
        "auc_by_degree": ("np.minimum(source_degrees, target_degrees)", "source_degrees"),
    },
}

# Other answers that are just as right.
ALTERNATIVES = {
    (2, "resistance_vectors"): ("return vectors", "return (lambda Y: -Y[:, ::-1])(vectors", ")"),
    (4, "signatures"): ("> 0", "< 0", ""),
    (5, "cycle"): ("angle = 2 * np.pi / g", "angle = -2 * np.pi / g", ""),
}
