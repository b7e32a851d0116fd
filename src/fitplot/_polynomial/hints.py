"""What a model's parameters say that its values cannot.

On a small window, a very wide RBF kernel equals a polynomial to the last digit, and
the top terms of a true polynomial can be as faint as a kernel's.
"""

from fitplot._inputs.estimator import Parts

_POLYNOMIAL_KERNELS = ("linear", "poly", "polynomial")


def rules_out_polynomial(parts: Parts) -> str | None:
    """Name the part of a model that makes it no polynomial, if one is known."""
    for name, value in parts.parameters:
        if name == "kernel" and value not in _POLYNOMIAL_KERNELS:
            return f"the kernel {value!r}"
        if name == "activation" and value != "identity":
            return f"the activation {value!r}"
    if any(hasattr(step, "random_weights_") for step in parts.steps):
        return "random Fourier features"
    if hasattr(parts.final, "n_neighbors"):
        return "nearest neighbours"
    return (
        "trees that it does not make public"
        if hasattr(parts.final, "max_leaf_nodes")
        else None
    )


def expects_polynomial(parts: Parts) -> bool:
    """Whether some step of the model raises its input to a degree."""
    return any(name == "degree" for name, _ in parts.parameters)
